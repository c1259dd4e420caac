; In the syntax of LLVM 3.7, which DXC prints.
%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%pair = type { i32, [4 x float] }

@shared = addrspace(3) global %pair zeroinitializer, align 4

define float @main(i32, %dx.types.Handle) {
  %3 = alloca [2 x i32]
  %4 = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %1, i32 %0, i32 undef)  ; BufferLoad(srv,index,wot)
  %5 = extractvalue %dx.types.ResRet.i32 %4, 0
  %6 = icmp eq i32 %5, 0
  br i1 %6, label %7, label %10, !dx.controlflow.hints !0

; <label>:7                                       ; preds = %2
  %8 = getelementptr %pair, %pair addrspace(3)* @shared, i32 0, i32 1, i32 %5
  %9 = load float, float addrspace(3)* %8, align 4
  br label %10

; <label>:10                                      ; preds = %7, %2
  %11 = phi float [ %9, %7 ], [ 0x3FB99999A0000000, %2 ]
  ret float %11
}

declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32) #0

attributes #0 = { nounwind readonly }

!0 = distinct !{!0, !"dx.controlflow.hints", i32 1}
