package find

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// InSource returns the source lines with code that a query names as file:line,
// or whose text holds it. The current function comes first.
func InSource(ctx context.Context, m *ir.Module, sources *source.Map, current, query string) (hits []Hit) {
	query = strings.ToLower(strings.TrimSpace(query))
	if m == nil || sources == nil || query == "" {
		return nil
	}
	file, number := fileAndLine(query)
	funcs := slices.Clone(m.Funcs)
	if i := m.FuncNamed(current); i > 0 {
		funcs = slices.Concat(m.Funcs[i:], m.Funcs[:i])
	}
	for _, f := range funcs {
		for _, line := range listing.SourceLines(m, f, sources.Func(f)) {
			if len(hits) == Most || ctx.Err() != nil {
				return hits
			}
			named := number > 0 && line.Number == number && isSameFile(strings.ToLower(line.File.Name), file)
			if !named && !strings.Contains(strings.ToLower(line.Text()), query) {
				continue
			}
			detail := theme.Text(strings.TrimSpace(listing.SourceText(line.Text())), theme.Plain)
			if f.Name != current {
				detail = detail.Add("  in "+f.Name, theme.Dim)
			}
			hits = append(hits, Hit{Name: line.String(), Detail: detail, Func: f.Name, At: line.At})
		}
	}
	return hits
}

// fileAndLine reads a.c:12, which a column may follow. The line is 0 for any other text.
func fileAndLine(query string) (file string, line int) {
	parts := strings.Split(query, ":")
	for i := 1; i < len(parts); i++ {
		if n, err := strconv.Atoi(parts[i]); err == nil {
			return strings.Join(parts[:i], ":"), n
		}
	}
	return "", 0
}

// isSameFile reports whether one path ends with the other. The empty path stands for any file.
func isSameFile(name, typed string) bool {
	rooted := func(path string) string { return "/" + strings.TrimLeft(strings.ReplaceAll(path, `\`, "/"), "./") }
	a, b := rooted(name), rooted(typed)
	return typed == "" || strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}
