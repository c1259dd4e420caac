package load

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	unpack      = "; unpack it, and open the files in it"
	machineCode = "; cfgstep reads what a compiler has before machine code: SPIR-V, LLVM IR as text, or a pass log"
)

// binaryFormats are those that are recognised only to be named. An archive may
// hold a program as plain text, which must not be taken for the whole file.
var binaryFormats = []struct {
	offset      int
	magic, what string
}{
	{0, "PK\x03\x04", "a zip archive" + unpack},
	{0, "PK\x05\x06", "an empty zip archive"},
	{257, "ustar\x00", "a tar archive" + unpack},
	{257, "ustar  \x00", "a tar archive" + unpack},
	{0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive" + unpack},
	{0, "Rar!\x1a\x07", "a RAR archive" + unpack},
	{0, "!<arch>\n", "an ar archive" + unpack},
	{0, "\x1f\x8b", "a gzip archive; unpack it first: gzip -dc FILE | cfgstep -"},
	{4, "1AY&SY", "a bzip2 archive; unpack it first: bzip2 -dc FILE | cfgstep -"},
	{0, "\xfd7zXZ\x00", "an xz archive; unpack it first: xz -dc FILE | cfgstep -"},
	{0, "\x28\xb5\x2f\xfd", "a zstd archive; unpack it first: zstd -dc FILE | cfgstep -"},
	{0, "\x04\x22\x4d\x18", "an LZ4 archive; unpack it first: lz4 -dc FILE | cfgstep -"},
	{0, "DXBC", "a DXBC or DXIL container; for DXIL, open the text that dxc -dumpbin prints"},
	{0, "\x7fELF", "an ELF object or executable" + machineCode},
	{0, "\xcf\xfa\xed\xfe", "a Mach-O object or executable" + machineCode},
	{0, "MZ\x90\x00", "a Windows executable" + machineCode},
	{0, "\x00asm", "a WebAssembly binary" + machineCode},
	{0, "\x89PNG", "a PNG image"},
	{0, "\xff\xd8\xff", "a JPEG image"},
	{0, "%PDF-", "a PDF document"},
}

// refuseBinary returns an error that names data, if it is in one of binaryFormats.
func refuseBinary(data []byte) error {
	for _, f := range binaryFormats {
		if len(data) > f.offset && hasPrefix(data[f.offset:], f.magic) {
			return unknown{errorf("this is %s", f.what)}
		}
	}
	return nil
}

// isPrintable reports whether a line is text that a message may quote.
func isPrintable(line []byte) bool {
	isControl := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\x1b", r) }
	return utf8.Valid(line) && !bytes.ContainsFunc(line, isControl)
}
