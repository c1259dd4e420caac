// Package load turns bytes into a timeline. It tells formats apart by their
// content: programs in each language, compilers' pass logs, source code to be
// compiled, and any of these pasted into prose. It starts no process: source
// code goes to the front end that the caller hands it.
package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// ErrUnknownFormat is wrapped by the error for content in no known format.
var ErrUnknownFormat = errors.New("unknown format")

// Options say what an input cannot say itself.
type Options struct {
	TargetEnv string   // for SPIR-V text and GLSL, as spirv-as names it
	FrontEnd  FrontEnd // without one, source code is refused
}

// Check returns an error if an option has a value that means nothing.
func (o Options) Check() error { return spirv.CheckTargetEnv(o.TargetEnv) }

// Timeline reads the inputs in order. A program gives one step, and a log one
// for each pass. The dumps of a log are parsed when they are first needed.
// An input that cannot be read gives an *ir.ReadError of one line.
func Timeline(ctx context.Context, inputs []Input, opt Options) (*timeline.Timeline, error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return nil, errors.New("no input to read")
	}
	names := shortNames(inputs)
	parts := make([]part, len(inputs))
	for i, in := range inputs {
		t, err := open(ctx, in, opt)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, inFile(in.Name, err)
		}
		t.Step(0).Source.Content = timeline.ChecksumOf(in.Data)
		parts[i] = part{Input: in, shortName: names[i], timeline: t}
	}
	return join(parts), nil
}

// open reads one input.
func open(ctx context.Context, in Input, opt Options) (*timeline.Timeline, error) {
	if err := refuseBinary(in.Data); err != nil {
		return nil, err
	}
	if llvm.IsBitcode(in.Data) && opt.FrontEnd != nil {
		return disassemble(ctx, in, opt)
	}
	data, err := decode(in.Data)
	if err != nil {
		return nil, err
	}
	if !contains(data, "\n") && !isBinary(data) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	data = withoutErrorRecord(data)
	t, err := openText(ctx, in.Name, data, opt)
	if err == nil || isBinary(data) {
		return t, err
	}
	tidied := tidy(data)
	if bytes.Equal(tidied, data) {
		return nil, err
	}
	t, tidiedErr := openText(ctx, in.Name, tidied, opt)
	switch {
	case errors.Is(tidiedErr, ErrUnknownFormat):
		return nil, err
	case tidiedErr != nil:
		return nil, tidiedErr
	}
	t.Step(0).Source.Form = ""
	addCaveat(t.Step(0).Source, "It was read without its colours, margins or unusual white space.")
	return t, nil
}

// openText reads what data starts with. Other text may be Markdown, whose
// listings then count for more than what the whole of it looks like.
func openText(ctx context.Context, name string, data []byte, opt Options) (*timeline.Timeline, error) {
	extension := extensionOf(name)
	found, ok := locate(excerpt{text: data}, extension)
	isProgram := found.language != nil && found.skip == 0
	var failure error
	if isProgram || found.source != 0 && sourceExtensions[extension] != 0 {
		t, err := found.open(ctx, name, opt)
		if err == nil && isProgram && t.Step(0).Source.Caveat == "" { // nothing was left out
			t.Step(0).Source.Form = found.language.formOf(t, found.text)
		}
		if err == nil || !isProgram {
			return t, err
		}
		failure = err
	}
	blocks := codeBlocks(data, extension)
	listings := listingsIn(blocks)
	switch {
	case len(listings) > 0 && (listings[0].source == 0 || !found.log):
		return openListings(ctx, name, blocks, listings, opt)
	case failure != nil:
		return nil, failure
	case !ok:
		return nil, unknownFormat(data, extension)
	}
	return found.open(ctx, name, opt)
}

func (found find) open(ctx context.Context, name string, opt Options) (*timeline.Timeline, error) {
	switch {
	case found.log:
		return readLog(name, found.excerpt, opt)
	case found.arrays != nil:
		return openArrays(name, found.arrays, opt)
	case found.source != 0:
		return compile(ctx, name, found, opt)
	}
	m, err := found.language.read(found.excerpt, opt)
	if shorter, ok := beforeProse(found, err); ok {
		found = shorter
		m, err = found.language.read(found.excerpt, opt)
	}
	if err != nil {
		return nil, err
	}
	if found.language.pair != nil {
		if texts := found.language.pair(m, found.text, found.skip); texts != nil {
			return found.openPair(name, texts, opt)
		}
	}
	t := timeline.Of(m, name)
	t.Step(0).Source.Caveat = found.caveat
	return t, nil
}

// openPair makes a step of each of the two versions that one file holds.
func (found find) openPair(name string, texts [][]byte, opt Options) (*timeline.Timeline, error) {
	parts := make([]part, len(texts))
	for i, version := range []string{"@src", "@tgt"} {
		m, err := found.language.read(excerpt{texts[i], found.skip}, opt)
		if err != nil {
			return nil, err
		}
		parts[i] = part{Input{version, texts[i]}, version, timeline.Of(m, name)}
	}
	t := join(parts)
	addCaveat(t.Step(0).Source, sentences(found.caveat, "The file holds a pair: this step has @src, and the next has @tgt under that name."))
	return t, nil
}

// decode returns UTF-8 for text with a byte-order mark, and all else as it is.
func decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < 0xef { // no mark starts so, and the transform would copy
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

func addCaveat(s *timeline.Source, sentence string) { s.Caveat = sentences(s.Caveat, sentence) }

func sentences(first, second string) string { return strings.TrimSpace(first + " " + second) }

// unknown is a ReadError that is also ErrUnknownFormat.
type unknown struct{ *ir.ReadError }

func (u unknown) Unwrap() []error { return []error{u.ReadError, ErrUnknownFormat} }

// inFile gives a reader's error the name of its file.
func inFile(name string, err error) error {
	if e, ok := errors.AsType[*ir.ReadError](err); ok {
		e.File = name
		return err
	}
	return &ir.ReadError{File: name, Msg: err.Error()}
}

func errorf(format string, args ...any) *ir.ReadError {
	return &ir.ReadError{Msg: fmt.Sprintf(format, args...)}
}
