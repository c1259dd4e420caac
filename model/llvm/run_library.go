package llvm

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// knownToCompilers matches the library functions whose calls a pass may drop, fold or rewrite.
var knownToCompilers = lazy.Regexp(`^(llvm\.|_Z[nd][wal]|__cxa_|__\w+_chk$|__(sin|cos|exp|log|pow)\w*$|` +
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

// library lowers a call to a function in the table of package host, if its types fit.
// outside builds the call of one that is not in the table.
func (l lowering) library(symbol string, outside func() sem.Value) (sem.Value, bool) {
	b, all := l.b, l.all()
	name, f, ok := host.Library(symbol, b.TypeOf(all), l.result(), l.target.pointerBits(0))
	switch {
	case !ok:
		return nil, false
	case f.Intrinsic != "":
		return l.intrinsic(f.Intrinsic)
	}
	_, takes, _ := strings.Cut(f.Signature, ":")
	takes = strings.TrimSuffix(takes, ".")
	var args sem.Value
	for i, letter := range takes {
		switch letter {
		case '_':
		case 'a':
			args = append(args, l.vaNext(all[i]))
		default:
			args = append(args, all[i])
		}
	}
	if f.Lower != nil {
		return f.Lower(b, args), true
	}
	args = append(args, all[len(takes):]...)
	for _, x := range args {
		b.RequireDefined(x)
	}
	for _, variable := range f.Variables {
		host.Variable(b, variable)
	}
	if f.Applies != nil {
		var own, other sem.Value
		applies := b.Host(host.Applicability(name), "", args, sem.Type{sem.Bool})[0]
		b.If(applies, func() { own = b.Host(name, "", args, l.result()) })
		b.If(b.Not(applies), func() { other = outside() })
		return sem.Each(len(own), func(i int) sem.Reg { return b.Select(applies, own[i], other[i]) }), true
	}
	if f.Compares {
		return b.HostComparing(name, args, l.result(), host.SteeredBytes), true
	}
	return b.Host(name, "", args, l.result()), true
}
