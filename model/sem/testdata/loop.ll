@format = private constant [4 x i8] c"%d\0A\00"

define i32 @sum(i32 noundef %n, i32 noundef %d) {
entry:
  %slot = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  store i32 %next, ptr %slot
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %q = udiv i32 %next, %d
  %s = shl i32 %q, %n
  call i32 (ptr, ...) @printf(ptr @format, i32 %s)
  call void @notify(i32 %q)
  ret i32 %s
}

declare i32 @printf(ptr, ...)
declare void @notify(i32)
