package copyprop_test

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/copyprop"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
)

func function(result, body string) string {
	return "declare void @use(ptr)\ndefine " + result + " @f(i32 %n, i1 %c, <4 x i32> %v, { i32, <4 x i32> } %s) {\n" + strings.ReplaceAll(body, "; ", "\n") + "\n}\n"
}

func TestLLVMAddresses(t *testing.T) {
	for _, c := range []struct{ name, result, body, want, says string }{
		{"first element without a getelementptr", "i32",
			"%a = alloca [2 x i32]; store i32 5, ptr %a; %p = getelementptr [2 x i32], ptr %a, i32 0, i32 0; %x = load i32, ptr %p; ret i32 %x", "ret i32 5", ""},
		{"step along an array", "i32",
			"%a = alloca [4 x i32]; store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %a; %p = getelementptr i32, ptr %a, i32 3; %q = getelementptr i32, ptr %p, i32 -1; %x = load i32, ptr %q; ret i32 %x", "ret i32 3", ""},
		{"step out of a field", "i32",
			"%a = alloca { i32, i32 }; store { i32, i32 } zeroinitializer, ptr %a; %p = getelementptr i32, ptr %a, i32 1; store i32 9, ptr %p; %q = getelementptr { i32, i32 }, ptr %a, i32 0, i32 1; %x = load i32, ptr %q; ret i32 %x", "ret i32 %x", "may have hit it"},
		{"constant index past its row", "i32",
			"%a = alloca [2 x [2 x i32]]; store [2 x [2 x i32]] zeroinitializer, ptr %a; %p = getelementptr [2 x [2 x i32]], ptr %a, i32 0, i32 0, i32 2; store i32 9, ptr %p; %q = getelementptr [2 x [2 x i32]], ptr %a, i32 0, i32 1, i32 0; %x = load i32, ptr %q; ret i32 %x", "ret i32 %x", ""},
		{"part of a zero", "float", "%a = alloca [2 x float]; store [2 x float] zeroinitializer, ptr %a; %x = load float, ptr %a; ret float %x", "ret float zeroinitializer", ""},
		{"lane inside a field", "i32",
			"%a = alloca { i32, <4 x i32> }; store { i32, <4 x i32> } %s, ptr %a; %p = getelementptr { i32, <4 x i32> }, ptr %a, i32 0, i32 1, i32 2; %x = load i32, ptr %p; ret i32 %x", "extractelement <4 x i32> %x_2, i32 2", ""},
		{"lanes make a constant", "<2 x i32>",
			"%a = alloca <2 x i32>; store i32 1, ptr %a; %p = getelementptr i32, ptr %a, i32 1; store i32 2, ptr %p; %x = load <2 x i32>, ptr %a; ret <2 x i32> %x", "ret <2 x i32> <i32 1, i32 2>", ""},
		{"lanes make a swizzle", "<2 x i32>",
			"%a = alloca <2 x i32>; %w = extractelement <4 x i32> %v, i32 3; store i32 %w, ptr %a; %y = extractelement <4 x i32> %v, i32 1; %p = getelementptr i32, ptr %a, i32 1; store i32 %y, ptr %p; %x = load <2 x i32>, ptr %a; ret <2 x i32> %x", "%v, <2 x i32> <i32 3, i32 1>", ""},
		{"swizzle sees the state at its load", "i32",
			"%a = alloca <2 x i32>; store i32 1, ptr %a; %x = load <2 x i32>, ptr %a; store i32 2, ptr %a; %y = extractelement <2 x i32> %x, i32 0; ret i32 %y", "ret i32 1", "when it was loaded"},
		{"mixed lanes", "<2 x i32>",
			"%a = alloca <2 x i32>; store <2 x i32> zeroinitializer, ptr %a; store i32 %n, ptr %a; %x = load <2 x i32>, ptr %a; ret <2 x i32> %x", "ret <2 x i32> %x", "come from different values"},
		{"another type", "i32", "%a = alloca i32; store i32 5, ptr %a; store i8 1, ptr %a; %x = load i32, ptr %a; ret i32 %x", "ret i32 %x", "as another type"},
		{"byte offset", "i32", "%a = alloca i32; store i32 5, ptr %a; %p = getelementptr i8, ptr %a, i32 1; store i8 1, ptr %p; %x = load i32, ptr %a; ret i32 %x", "ret i32 %x", "cannot be followed"},
		{"call", "i32", "%a = alloca i32; store i32 5, ptr %a; call void @use(ptr %a); %x = load i32, ptr %a; ret i32 %x", "ret i32 %x", "gets its address"},
		{"volatile", "i32", "%a = alloca i32; store i32 5, ptr %a; store volatile i32 6, ptr %a; %x = load i32, ptr %a; ret i32 %x", "ret i32 %x", "is volatile"},
		{"address stored in itself", "ptr", "%a = alloca ptr; store ptr %a, ptr %a; %x = load ptr, ptr %a; ret ptr %x", "ret ptr %x", "not tracked"},
		{"division by zero stays", "i32", "%a = alloca i32; store i32 0, ptr %a; %x = load i32, ptr %a; %y = sdiv i32 1, %x; ret i32 %y", "sdiv i32 1, 0", ""},
		{"cycle with two entries", "i32",
			"%a = alloca i32; store i32 1, ptr %a; br i1 %c, label %l, label %r; l:; %x = load i32, ptr %a; br i1 %c, label %r, label %e; r:; store i32 2, ptr %a; br label %l; e:; ret i32 %x", "ret i32 %x", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			tl, m := passtest.Run(t, passtest.Read(t, function(c.result, c.body)), copyprop.Run)
			if text := passtest.Text(t, m); !strings.Contains(text, c.want) {
				t.Errorf("want %q in\n%s", c.want, text)
			}
			passtest.Said(t, tl, c.says)
			if tl.Spans()[1].Changed {
				passtest.Accept(t, m)
			}
		})
	}
}

// viewed hides every optional part of a dialect, and its builder.
type viewed struct{ ir.Dialect }

func (viewed) Builder(*ir.Editor) ir.Builder { return nil }

func TestWholeVariablesNeedNothingOfTheLanguage(t *testing.T) {
	m := *passtest.Read(t, function("i32", "%a = alloca i32; store i32 %n, ptr %a; %x = load i32, ptr %a; %y = add i32 %x, 1; ret i32 %y"))
	m.Dialect = viewed{m.Dialect}
	if _, after := passtest.Run(t, &m, copyprop.Run); !strings.Contains(passtest.Text(t, after), "add i32 %n, 1") {
		t.Errorf("the load is still there:\n%s", passtest.Text(t, after))
	}
}
