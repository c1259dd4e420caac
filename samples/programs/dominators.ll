; while (more()) { if (valid()) keep(); else drop(); advance(); }
declare i1 @more()
declare i1 @valid()
declare void @keep()
declare void @drop()
declare void @advance()

define void @filter() {
entry:
  br label %head
head:
  %m = call i1 @more()
  br i1 %m, label %test, label %done
test:
  %v = call i1 @valid()
  br i1 %v, label %good, label %bad
good:
  call void @keep()
  br label %next
bad:
  call void @drop()
  br label %next
next:
  call void @advance()
  br label %head
done:
  ret void
}
