package triage_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
)

const dxilModule = `target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"
%H = type { i8* }
%R = type { float, float, float, float, i32 }
%I = type { i32, i32, i32, i32, i32 }
%Row = type { i32, i32, i32, i32 }
%Bind = type { i32, i32, i32, i8 }
%Props = type { i32, i32 }
%"class.Buffer<a, b>" = type { i32 }
@shared = addrspace(3) global [4 x i32] undef
define void @main() {
entry:
%u = call %H @dx.op.createHandle(i32 57, i8 1, i32 0, i32 3, i1 false)
%t = call %H @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
%s = call %H @dx.op.createHandle(i32 57, i8 3, i32 0, i32 0, i1 false)
%id = call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96)
%odd = trunc i32 %id to i1
%f = uitofp i32 %id to float
BODY
ret void
}
!dx.resources = !{!0}
!dx.entryPoints = !{!6}
!0 = !{!1, !3, null, null}
!1 = !{!2}
!2 = !{i32 0, %"class.Buffer<a, b>"* undef, !"", i32 0, i32 0, i32 1, i32 2, i32 0, null}
!3 = !{!4}
!4 = !{i32 0, %"class.Buffer<a, b>"* undef, !"", i32 2, i32 3, i32 1, i32 12, i1 false, i1 false, i1 false, !5}
!5 = !{i32 1, i32 4}
!6 = !{void ()* @main, !"main", !9, !0, !7}
!7 = !{i32 0, i64 16, i32 4, !8}
!8 = !{i32 2, i32 2, i32 1}
!9 = !{!10, !10, null}
!10 = !{!11}
!11 = !{i32 0, !"COLOR", i8 9, i8 0, !12, i8 2, i32 1, i8 4, i32 0, i8 0, null}
!12 = !{i32 1}
`

var (
	dxilCall  = regexp.MustCompile(`call (\S+) (@dx\.op\.[\w.]+)\((.*)\)`)
	dxilValue = regexp.MustCompile(` (\{[^}]*\}|[^ ,]+)(,|$)`)
)

// dxil completes a shader of four lanes whose lines end in semicolons. KEEP stores %x in the lane's element of u3.
func dxil(body string) string {
	text := strings.Replace(dxilModule, "BODY", strings.NewReplacer(";", "\n", "@.", "@dx.op.", "KEEP",
		"call void @dx.op.bufferStore.i32(i32 69, %H %u, i32 %id, i32 0, i32 %x, i32 undef, i32 undef, i32 undef, i8 1)",
	).Replace(body), 1)
	declared := map[string]bool{}
	for _, call := range dxilCall.FindAllStringSubmatch(text, -1) {
		if !declared[call[2]] {
			declared[call[2]] = true
			text += fmt.Sprintf("declare %s %s(%s)\n", call[1], call[2], dxilValue.ReplaceAllString(call[3], "$2"))
		}
	}
	return text
}

func TestDXILOperations(t *testing.T) {
	const whole = "; %x = fptoui float %y to i32"
	for body, want := range map[string]string{
		"%x = call i32 @.threadIdInGroup.i32(i32 95, i32 1)":                                   "0, 0, 1, 1",
		"%x = call i32 @.unaryBits.i32(i32 33, i32 %id)":                                       "-1, 31, 30, 30",
		"%x = call i32 @.tertiary.i32(i32 51, i32 2, i32 0, i32 %id)":                          "0, 1, -2, -1",
		"%x = call i32 @.quaternary.i32(i32 53, i32 1, i32 4, i32 %id, i32 255)":               "239, 255, 239, 255",
		"%x = call i32 @.waveActiveOp.i32(i32 119, i32 %id, i8 3, i8 1)":                       "3, 3, 3, 3",
		"%x = call i32 @.wavePrefixOp.i32(i32 121, i32 %id, i8 0, i8 0)":                       "0, 0, 1, 3",
		"%x = call i32 @.wavePrefixOp(i32 136, i1 %odd)":                                       "0, 0, 1, 1",
		"%x = call i32 @.quadOp.i32(i32 123, i32 %id, i8 1)":                                   "2, 3, 0, 1",
		"%x = call i32 @.dot4AddPacked.i32(i32 163, i32 9, i32 %id, i32 255)":                  "9, 8, 7, 6",
		"%x = call i32 @.dot4AddPacked.i32(i32 164, i32 9, i32 %id, i32 255)":                  "9, 264, 519, 774",
		"%x = call i32 @.bufferUpdateCounter(i32 70, %H %u, i8 1)":                             "0, 1, 2, 3",
		"%q = fmul float %f, %f; %y = call float @.unary.f32(i32 85, float %q)" + whole:        "1, 1, 5, 5",
		"%q = fmul float %f, %f; %y = call float @.unary.f32(i32 84, float %q)" + whole:        "4, 4, 4, 4",
		"%y = call float @.dot2.f32(i32 54, float %f, float 2.0, float 3.0, float %f)" + whole: "0, 5, 10, 15",
		"%b = call %H @.createHandleFromBinding(i32 217, %Bind { i32 1, i32 1, i32 0, i8 2 }, i32 1, i1 false);" +
			"%c = call %H @.annotateHandle(i32 216, %H %b, %Props { i32 13, i32 32 });" +
			"%r = call %Row @.cbufferLoadLegacy.i32(i32 59, %H %c, i32 1); %x = extractvalue %Row %r, 2": "7, 7, 7, 7",
	} {
		m, err := open(t, dxil(body+"; KEEP")).At(0)
		if err != nil {
			t.Fatal(err)
		}
		p, err := interp.Load(m)
		if err != nil {
			t.Fatal(err)
		}
		r := p.Routine("main")
		var settings []interp.Setting
		if strings.Contains(body, "cbuffer") {
			settings = append(settings, interp.Setting{Name: "b0:1", Value: "@6,7"})
		}
		in, err := r.Parse(settings)
		if err != nil {
			t.Fatal(err)
		}
		run, err := r.Run(t.Context(), in, 100_000)
		if err != nil {
			t.Fatal(err)
		}
		got := strings.NewReplacer("4294967295", "-1", "4294967294", "-2", "0xffffffff", "-1", "0xfffffffe", "-2").
			Replace(strings.Join(run.Results(9), " | "))
		if !strings.Contains(got, "2:3 = "+want) {
			t.Errorf("%s:\ngot  %s\nwant %s", body, got, want)
		}
	}
}

func TestDXILVerdicts(t *testing.T) {
	const (
		input  = "%in = call float @.loadInput.f32(i32 4, i32 0, i32 0, i8 1, i32 undef);"
		output = "; call void @.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %y)"
		branch = "; br i1 %odd, label %then, label %end; then:;"
		join   = "; br label %end; end:"
		sample = "%r = call %R @.sample.f32(i32 60, %H %t, %H %s, float %in, float %in, float undef, float undef, " +
			"i32 0, i32 0, i32 undef, float undef); %y = extractvalue %R %r, 0"
		sum = "%x = call i32 @.waveActiveOp.i32(i32 119, i32 %id, i8 0, i8 0)"
		sin = "%y = call float @.unary.f32(i32 13, float %in)"
	)
	for _, c := range []struct{ body, want string }{
		{input + "%y = call float @.unary.f32(i32 {{12|13}}, float %in)" + output, "differs … out.COLOR1"},
		{input + "{{" + sin + branch + "|" + branch + sin + "}}" + output + join, "same"},
		{input + "{{" + sample + branch + "|" + branch + sample + "}}" + output + join, "reconvergence"},
		{input + strings.Replace(sample, "i32 0, i32 0", "i32 {{0|3}}, i32 0", 1) + output, "differs"},
		{"{{" + sum + branch + "|" + branch + sum + "}}; KEEP" + join, "reconvergence"},
		{"call void @.discard(i32 82, i1 {{%odd|false}})", "differs"},
		{"{{call void @.discard(i32 82, i1 %odd)|" + branch + "call void @.discard(i32 82, i1 true)" + join + "}}", "same"},
		{"%p = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 %id; store i32 %id, i32 addrspace(3)* %p;" +
			"call void @.barrier(i32 80, i32 {{9|8}});" +
			"%q = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 0; %x = load i32, i32 addrspace(3)* %q;" +
			"KEEP", "differs"},
		{"%p = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 %id; store i32 %id, i32 addrspace(3)* %p;" +
			"call void {{@.barrier(i32 80, i32 9)|@.barrierByMemoryType(i32 244, i32 2, i32 3)}};" +
			"%q = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 1; %x = load i32, i32 addrspace(3)* %q;" +
			"KEEP", "same"},
		{"%c = call i32 @.coverage.i32(i32 91); %x = and i32 %c, {{1|2}}; KEEP", "differs"},
		{"%x = call i32 @.atomicBinOp.i32(i32 78, %H %u, i32 {{0|3}}, i32 0, i32 0, i32 undef, i32 1)", "differs"},
		{"%r = call %I @.bufferLoad.i32(i32 68, %H %u, i32 %id, i32 0); %v = extractvalue %I %r, 0;" +
			"%x = {{add i32 %v, %v|shl i32 %v, 2}}; KEEP", "differs"},
	} {
		pair := variants(c.body)
		r := search(t, open(t, dxil(pair[0]), dxil(pair[1])))
		for part := range strings.SplitSeq(c.want, " … ") {
			if !strings.Contains(r.Summary(), part) || len(r.Vacuous) > 0 {
				t.Errorf("%s:\n%s", c.body, r.Summary())
			}
		}
	}
}
