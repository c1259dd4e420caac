package llvm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// knownToCompilers matches the library functions whose calls a pass may drop, fold or rewrite.
var knownToCompilers = regexp.MustCompile(`^(llvm\.|_Z[nd][wal]|__cxa_|__\w+_chk$|__(sin|cos|exp|log|pow)\w*$|` +
	`(str|stp|mem|wcs|wmem|bcmp|bcopy|bzero|ato|ffs|fls)[a-z0-9]*$|(isdigit|isascii|toascii)$|` +
	`v?(f|s|sn)?i?printf$|f?put[a-z_]+$|fwrite|\w*alloc$|\w*memalign$|l*(round|rint)[fl]?$|l*abs$|nan[fl]?$|` +
	`(a?(sin|cos|tan)h?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|pow|sqrt|cbrt|erfc?|cabs|fabs|f?modf?|frexp|ldexp|scalbl?n|` +
	`rem(ainder|quo)|fdim|fm(in|ax)|floor|ceil|trunc|nearbyint|copysign|hypot|[lt]gamma|next(after|toward))[fl]?$)`)

// describedByCompilers holds library functions whose attributes a compiler knows without being told.
var describedByCompilers = wordSet(`access chmod chown closedir ctermid fclose fdopen feof ferror fflush fgetc fgetpos fgets
	fileno flockfile fopen fread fscanf fseek fseeko fsetpos fstat ftell ftello funlockfile getc getchar getenv getitimer getlogin_r
	getpwnam gets gettimeofday htonl htons lchown lstat mkdir mktime ntohl ntohs open opendir pclose perror popen pread pwrite read
	readlink realpath remove rename rewind rmdir scanf setbuf setitimer setvbuf sscanf stat statvfs system times tmpfile uname ungetc
	unlink unsetenv utime utimes vfscanf vscanf vsscanf write`)

// library lowers a call to one of the functions of C that we know exactly.
func (l lowering) library(name string) (sem.Value, bool) {
	b := l.b
	if slices.ContainsFunc(l.values, func(v sem.Value) bool { return len(v) != 1 }) {
		return nil, false
	}
	for _, bare := range []string{name, strings.TrimSuffix(name, "f")} {
		if t := l.t; sem.IsMath(bare, len(l.values)) && t.is(floatType) && t.n <= 64 && l.typeAt(0) == t {
			return l.math(bare), true
		}
	}
	switch fmt.Sprint(name, "/", len(l.values)) {
	case "malloc/1", "_Znwm/1", "_Znam/1":
		return sem.Value{b.AllocateHeap(l.at(0), false)}, true
	case "calloc/2":
		return sem.Value{b.AllocateHeap(b.Op(sem.Mul, l.at(0), l.at(1)), true)}, true
	case "free/1", "_ZdlPv/1", "_ZdaPv/1", "_ZdlPvm/2":
		b.Free(l.at(0))
		return nil, true
	case "memcpy/3":
		b.CopyDisjoint(l.at(0), l.at(1), l.at(2))
		return l.arg(0), true
	case "memmove/3":
		b.Copy(l.at(0), l.at(1), l.at(2))
		return l.arg(0), true
	case "memset/3":
		b.Set(l.at(0), l.at(1), l.at(2))
		return l.arg(0), true
	case "abs/1", "labs/1", "llabs/1":
		return sem.Value{absolute(b, l.at(0), b.Const(sem.Bool, 1))}, true
	case "__cxa_atexit/3":
		return sem.Map(l.result(), b.Zero), true
	case "strlen/1", "puts/1", "putchar/1":
		return b.Host(name, "", l.all(), l.result()), true
	}
	if strings.HasPrefix(name, "__cxa_") && host.Lookup(name) != nil || name == "printf" && len(l.values) > 0 {
		return b.Host(name, "", l.all(), l.result()), true
	}
	return nil, false
}
