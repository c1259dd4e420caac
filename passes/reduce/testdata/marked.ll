; A marker stands in each place where LLVM IR allows a user's text: secret
source_filename = "secret.c"
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-secret-linux-gnu"
module asm "secret:"

$secret_group = comdat any
$"secret quoted" = comdat any
$secret_f = comdat any
%secret.type = type { i32, %"secret inner" }
%"secret inner" = type { i8, i8, i8 }

@secret_text = constant [7 x i8] c"secret\00", section "secret", partition "secret", comdat($secret_group), !secret !0 #1
@secret_wide = constant [7 x i32] [i32 115, i32 101, i32 99, i32 114, i32 101, i32 116, i32 0], comdat($"secret quoted")
@secret_utf16 = constant [2 x i16] [i16 31192, i16 23494], !type !{i64 0, !"secret"}
@secret_fields = global %secret.type { i32 1, %"secret inner" { i8 115, i8 101, i8 99 } }
@secret_alias = alias i8, ptr @secret_text, partition "secret"
@"1secret" = ifunc void (), ptr @secret_resolver
@llvm.used = appending global [1 x ptr] [ptr @secret_alias], section "llvm.metadata"

declare !secret !0 void @secret__spirv_Import(ptr, ptr, ptr, ptr) "secret"
declare void @_Z14__spirv_AtomicP6secret(target("secret"), target("spirv.secret", i32, 1))
declare %secret.type @llvm.ssa.copy.s_secret.types(%secret.type)
declare i1 @llvm.type.test(ptr, metadata)
declare i32 @secret_personality(...)

define ptr @secret_resolver() {
  ret ptr blockaddress(@secret_f, %secret_exit)
}

define i64 @secret_f(ptr "secret"="secret" %secret_p, %secret.type %"secret value", i32 %n) #0 section "secret"
    partition "secret" comdat gc "secret" prefix [6 x i8] c"secret" personality ptr @secret_personality !secret !0 {
secret_entry: ; secret
  /* secret */ store <4 x i32> <i32 115, i32 101, i32 99, i32 114>, ptr %secret_p, !secret !0, !tbaa !1
  store i128 154717189563442329516435360629108467059, ptr %secret_p, !annotation !{!"secret"}
  fence syncscope("secret") acquire
  call void @secret__spirv_Import(ptr @secret_wide, ptr @secret_utf16, ptr @secret_fields, ptr @"1secret") "secret" [ "secret"(i32 1) ]
  call void @_Z14__spirv_AtomicP6secret(target("secret") poison, target("spirv.secret", i32, 1) poison)
  %copy = call %secret.type @llvm.ssa.copy.s_secret.types(%secret.type %"secret value")
  %is = call i1 @llvm.type.test(ptr %secret_p, metadata !"secret")
  %r = call i32 asm sideeffect "secret $0", "={ax},~{secret},~{memory}"(), !srcloc !{i64 1}
  %lanes = shufflevector <64 x i8> poison, <64 x i8> poison, <2 x i32> <i32 65, i32 66>
  br label %"secret loop" "secret loop":
  switch i32 %n, label %"secret loop" [
    i32 1919116659, label %secret_exit ; secret
    i32 1952805475, label %secret_exit
  ], !llvm.loop !4
secret_exit:
  ret i64 127978807846259
}

attributes #0 = { nounwind "secret"="secret" "frame-pointer"="all" "probe-stack"="secret" "target-cpu"="x86-64" }
attributes #1 = { "secret" }

!secret = !{!0}
!llvm.ident = !{!0}
!llvm.module.flags = !{!7, !8}
!0 = !{!"secret"}
!1 = !{!2, !2, i64 0}
!2 = !{!"secret", !3, i64 0}
!3 = !{!"secret root"}
!4 = distinct !{!4, !5, !6}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = !{!"llvm.loop.secret"}
!7 = !{i32 1, !"secret", !"secret"}
!8 = !{i32 8, !"PIC Level", i32 2}
; secret
