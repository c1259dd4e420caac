; n = 0; while (more()) { if (valid()) n = n + 1; } return n;
declare i1 @more()
declare i1 @valid()

define i32 @count() {
entry:
  %n = alloca i32
  store i32 0, ptr %n
  br label %head
head:
  %m = call i1 @more()
  br i1 %m, label %test, label %done
test:
  %v = call i1 @valid()
  br i1 %v, label %good, label %next
good:
  %old = load i32, ptr %n
  %new = add i32 %old, 1
  store i32 %new, ptr %n
  br label %next
next:
  br label %head
done:
  %result = load i32, ptr %n
  ret i32 %result
}
