package interp_test

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/interp"
)

func llvmMain(t testing.TB, body string) *interp.Routine {
	t.Helper()
	return routine(t, []byte("define i32 @main() {\nentry:\n"+body+"\n}\n"), "main")
}

func TestStoresOfAggregates(t *testing.T) {
	const value = "<{i8, i16, i32, i8}> <{i8 1, i16 2, i32 67305985, i8 9}>"
	for _, c := range []struct{ size, at, load, want string }{
		{"8", "0", "3", "return 67305985"},
		{"8", "0", "0", "return 16777729"},
		{"128", "59", "62", "return 67305985"}, // a field lies across two pages
		{"128", "59", "63", "return 151257858"},
		{"7", "0", "0", "out of the bounds"},
		{"71", "64", "64", "out of the bounds"},
	} {
		r := llvmMain(t, "%p = alloca i8, i32 "+c.size+"\n%q = getelementptr i8, ptr %p, i32 "+c.at+"\nstore "+value+", ptr %q\n"+
			"%r = getelementptr i8, ptr %p, i32 "+c.load+"\n%x = load i32, ptr %r\nret i32 %x")
		if got := strings.Join(run(t, r).Results(4), "\n"); !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestStoresAcrossPagesCountAsMemory(t *testing.T) {
	r := llvmMain(t, `%p = alloca i8, i32 100000000
br label %a
a:
%i = phi i32 [60, %entry], [%next, %a]
%q = getelementptr i8, ptr %p, i32 %i
store i64 0, ptr %q
%next = add i32 %i, 64
br label %a`)
	if got := run(t, r); got.End != interp.Exhausted || !strings.Contains(got.Why, "MiB") {
		t.Errorf("the run is %s: %s", got.End, got.Why)
	}
}

func TestAFillThatCannotFitEndsBeforeItStarts(t *testing.T) {
	for size, want := range map[string]string{"2147483647": "MiB", "64": "out of the bounds"} {
		r := llvmMain(t, "%p = alloca i8, i64 "+size+"\ncall void @llvm.memset.p0.i64(ptr %p, i8 1, i64 2000000000, i1 false)\nret i32 0")
		if got := run(t, r); !strings.Contains(got.Why, want) || got.Ops > 10 {
			t.Errorf("in %s bytes, the run ends after %d operations: %s", size, got.Ops, got.Why)
		}
	}
}

func TestWideOperationsUseMoreFuel(t *testing.T) {
	ops := func(width string) int {
		return run(t, llvmMain(t, strings.ReplaceAll("%p = alloca T\nstore T 3, ptr %p\n%x = load T, ptr %p\n%y = mul T %x, %x\nret i32 0", "T", width))).Ops
	}
	if narrow, wide := ops("i64"), ops("i256"); wide < 8*narrow {
		t.Errorf("64 bits take %d operations, and 256 bits %d", narrow, wide)
	}
}

func BenchmarkMemoryLimit(b *testing.B) {
	r := llvmMain(b, "br label %a\na:\n%p = alloca [65536 x i8]\nstore [65536 x i8] zeroinitializer, ptr %p\nbr label %a")
	for b.Loop() {
		run(b, r)
	}
}
