package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// explainEffect names the instructions that made a report on which the runs
// disagree, such as a slot of storage. An effect that is gone changes no value and
// no path, so following the traces cannot find it. If the same instruction made
// the report in both runs, the fault lies in its operands, and tr stays as it is.
func (tr *Traces) explainEffect(d *diff.Module, name string) {
	var reports [2]host.Report
	sameCount := len(tr.Runs[0].Reports) == len(tr.Runs[1].Reports) // else the two may be different logs or calls
	for side, run := range tr.Runs {
		all := run.AllReports()
		if i := slices.IndexFunc(all, func(r host.Report) bool { return r.Name() == name }); i >= 0 {
			reports[side] = all[i]
		}
	}
	sites := [2]*host.Site{reports[0].Site, reports[1].Site}
	if at, ok := firstOtherByte(reports); ok && sameCount {
		sites = [2]*host.Site{writerOf(reports[0], at), writerOf(reports[1], at)}
		name = fmt.Sprintf("byte %d of the data of %s", at, name)
	}
	before, after := siteText(d.Modules[0], sites[0]), siteText(d.Modules[1], sites[1])
	switch {
	case sites[0] == nil && sites[1] == nil:
		return
	case sites[1] == nil:
		tr.Divergence = fmt.Sprintf("%s decided %s, and nothing does now.", before, name)
	case sites[0] == nil:
		tr.Divergence = fmt.Sprintf("%s now decides %s, and nothing did before.", after, name)
	case tr.Divergence != "" && areCounterparts(d, sites):
		return
	default:
		tr.Divergence = fmt.Sprintf("%s decided %s, and now %s does.", before, name, after)
	}
	tr.effect = true
	for side, at := range sites {
		tr.sites[side], tr.DivergesAt[side] = site{}, len(tr.Runs[side].Visits)
		if at != nil {
			tr.sites[side] = site{at.Func, at.Instr}
			tr.DivergesAt[side] = min(at.Visit, len(tr.Runs[side].Visits))
		}
	}
}

// firstOtherByte returns where the data of two reports differs, if all else about them agrees.
func firstOtherByte(reports [2]host.Report) (at int, ok bool) {
	before, after := reports[0].Text, reports[1].Text
	start := len(before) - 2*max(len(reports[0].Writers), len(reports[1].Writers))
	if len(before) != len(after) || start < 0 || !strings.HasPrefix(after, before[:start]) {
		return 0, false
	}
	for i := start; i < len(before); i++ {
		if before[i] != after[i] {
			return (i - start) / 2, true
		}
	}
	return 0, false
}

func writerOf(r host.Report, at int) *host.Site {
	if at < len(r.Writers) {
		return r.Writers[at]
	}
	return nil
}

func areCounterparts(d *diff.Module, sites [2]*host.Site) bool {
	f := d.Func(diff.After, sites[1].Func.Name)
	if f == nil || f.Funcs[0] != sites[0].Func {
		return false
	}
	was, _ := f.Instr(diff.After, sites[1].Block, sites[1].Instr.ID)
	return was.Instr == sites[0].Instr
}

// siteText quotes an instruction, with its line and those of the calls that led to it.
func siteText(m *ir.Module, at *host.Site) string {
	if at == nil {
		return ""
	}
	var places []string
	for s := at; s != nil; s = s.Caller {
		place := s.Func.Name
		if s.Instr.Line > 0 {
			place = fmt.Sprintf("line %d of %s", s.Instr.Line, place)
		}
		places = append(places, place)
	}
	return fmt.Sprintf("`%.120s` (%s)", m.Dialect.Text(m, at.Func, at.Instr), strings.Join(places, ", called from "))
}
