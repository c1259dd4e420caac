; Two ends of a line take turns. The caller starts by sending, and the other end by receiving.
declare void @connect()
declare void @accept()
declare void @write()
declare i1 @read()

define void @talk(i1 %caller) {
entry:
  br i1 %caller, label %dial, label %answer
dial:
  call void @connect()
  br label %send
answer:
  call void @accept()
  br label %receive
send:
  call void @write()
  br label %receive
receive:
  %more = call i1 @read()
  br i1 %more, label %send, label %done
done:
  ret void
}
