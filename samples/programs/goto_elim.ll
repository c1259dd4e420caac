; Downloads a file if the copy is stale, and again whenever it fails to parse.
declare void @download()
declare i1 @parse()
declare void @wait()

define void @open(i1 %stale) {
entry:
  br i1 %stale, label %fetch, label %check
fetch:
  call void @download()
  br label %check
check:
  %bad = call i1 @parse()
  br i1 %bad, label %retry, label %done
retry:
  call void @wait()
  br label %fetch
done:
  ret void
}
