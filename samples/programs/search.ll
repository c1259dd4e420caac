; Searches a table row by row, and leaves both loops at the first match.
declare i1 @next_row()
declare i1 @next_cell()
declare i1 @matches()
declare void @advance()
declare void @report()
declare void @complain()
declare void @close()

define void @search() {
entry:
  br label %rows
rows:
  %r = call i1 @next_row()
  br i1 %r, label %cells, label %missing
cells:
  %c = call i1 @next_cell()
  br i1 %c, label %test, label %rows
test:
  %m = call i1 @matches()
  br i1 %m, label %found, label %skip
skip:
  call void @advance()
  br label %cells
found:
  call void @report()
  br label %done
missing:
  call void @complain()
  br label %done
done:
  call void @close()
  ret void
}
