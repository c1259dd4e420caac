; switch (key) { case 27: if (dirty) {} quit(); break; default: break; }
declare void @quit()

define void @press(i32 %key, i1 %dirty) {
entry:
  switch i32 %key, label %other [ i32 27, label %escape ]
escape:
  br i1 %dirty, label %empty, label %leave
empty:
  br label %leave
leave:
  call void @quit()
  br label %done
other:
  br label %done
done:
  ret void
}
