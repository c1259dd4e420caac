package load

import (
	"bytes"
	"fmt"
)

// maxTitle is the most lines of prose that may precede a program without a fence.
const maxTitle = 20

// A find is the part of a file that can be read. It is a log, a program in some
// language, SPIR-V in arrays, or source code.
type find struct {
	excerpt
	log      bool
	language *language
	arrays   []array
	source   SourceLanguage

	extension string // that the file's name or the fence gives it
	caveat    string // says what was left out
}

// A format is what finds have in common if they are versions of one program.
type format struct {
	language string
	source   SourceLanguage
}

func (f find) format() format {
	if f.language == nil {
		return format{source: f.source}
	}
	return format{language: f.language.name}
}

// locate finds what to read: all of e, or what follows a title.
func locate(e excerpt, extension string) (find, bool) {
	f := find{excerpt: e, extension: extension, log: isLog(e.text)}
	if f.log {
		return f, true
	}
	f.language = languageOf(e.text)
	if f.language == nil || hasPrefix(bytes.TrimSpace(e.text), "{") { // a bare array starts as Yul does
		f.arrays = arraysIn(e)
	}
	if f.arrays != nil {
		f.language = nil
	}
	if f.language != nil || f.arrays != nil {
		return f, true
	}
	f.source = sourceLanguageOf(e.text, extension)
	if f.source != 0 {
		return f, true
	}
	titled, hasTitle := afterTitle(e)
	title := bytes.TrimSpace(before(e.text, titled.text))
	endsAsSignature := bytes.HasSuffix(title, []byte(")")) // then the Yul after it may be a body
	if (!hasTitle || endsAsSignature) && mayBeC(e.text, extension) {
		f.source = cOrCPlusPlus(e.text)
		return f, true
	}
	return titled, hasTitle
}

// afterTitle finds a program that starts within the first lines of e.
func afterTitle(e excerpt) (find, bool) {
	for range maxTitle {
		_, e.text = cutLine(e.text)
		e.skip++
		if l := languageOf(e.text); l != nil {
			caveat := fmt.Sprintf("The text before line %d was taken for a title, and not read.", e.skip+1)
			return find{excerpt: e, language: l, caveat: caveat}, true
		}
	}
	return find{}, false
}
