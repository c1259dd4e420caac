; Corners of the syntax that compilers seldom print.
target datalayout = "e-A5"

%0 = type { i32, %"odd name" }
%"odd name" = type <{ i8, [2 x half] }>
%word = type i32
%hidden = type opaque
$"a comdat" = comdat any

@0 = private constant [3 x i8] c"a;
"
@"tab\09le" = global [2 x ptr] [ptr blockaddress(@jumps, %3), ptr blockaddress(@jumps, %"5")], comdat($"a comdat")
@far = external addrspace(3) global %0 @near = global i128 -1, align 16
@part = alias i8, getelementptr (i8, ptr @near, i64 1)
@distance = global i64 sub (i64 ptrtoint (ptr @near to i64), i64 u0x10)

declare i32 @get(...)
  nounwind
declare void @use(ptr byval(%0) align 4, i32 signext "k"="v")
declare i32 @personality(...)

define ptr @elsewhere() { ret ptr blockaddress(@jumps, %3) }

define i32 @jumps(i32, ptr %to) {
  add i32 %0, 1 indirectbr ptr %to, [label %3, label %"5"]
  call i32 (...) @get()
  br label %"5"
"5": /* a name, not
  a number */
  %"a\22b" = phi i32 [ %2, %1 ],
                     [ %4, %3 ]
  switch i32 %"a\22b", label %10 [ i32 1, label %10 i32 -1, label %10 ], !prof !0
10:
  %20 = phi %word [ 1, %"5" ], [ 1, %"5" ], [ 1, %"5" ]
  ret i32 %20
}

define void @types(<2 x ptr> %ps, <vscale x 2 x i64> %is, ptr %ap, %0 %s) {
  %a = getelementptr %0, <2 x ptr> %ps, i32 0, i32 1
  %b = getelementptr inbounds i8, ptr addrspace(3) @far, <vscale x 2 x i64> %is
  %c = icmp samesign ult <vscale x 2 x i64> %is, splat (i64 3)
  %d = extractvalue %0 %s, 1, 1, 0
  %e = fcmp fast uno half %d, 0xH3C00
  %f = va_arg ptr %ap, double
  %g = cmpxchg weak volatile ptr %ap, i16 0, i16 1 syncscope("agent") acq_rel
    monotonic, align 2
  %h = atomicrmw volatile xchg ptr %ap, float 1.0e+00 seq_cst
  %i = shufflevector <2 x ptr> %a, <2 x ptr> poison, <3 x i32> zeroinitializer
  %j = alloca %0, i32 4, align 8, addrspace("A")
  %k = freeze <3 x ptr> %i
  %l = insertvalue %0 %s, i32 s0xFF, 0
  %m = tail call fastcc noundef range(i32 0, 9) i32 (...) @get(i1 true) [ "deopt"(half %d), "empty"() ]
  call void @use(ptr byval(%0) align 4 %ap, i32 signext %m)
  ret void
}

define void @funclets() personality ptr @personality {
  invoke void @funclets() to label %done unwind label %1
1:
  %2 = catchswitch within none [label %3] unwind label %5
3:
  %4 = catchpad within %2 [ptr null, i32 64]
  catchret from %4 to label %done
5:
  %6 = cleanuppad within none []
  cleanupret from %6 unwind to caller
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2, i32 3}
