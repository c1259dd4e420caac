package timeline_test

import (
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/model/timeline"
)

func TestRefusalUndoesEditsAndNamesWhatItNeeds(t *testing.T) {
	m, err := spirv.Read(peertest.ParseProgram("0>1", false).Shader(), spirv.Options{})
	if err != nil {
		t.Fatal(err)
	}
	tl, err := timeline.Of(m, "input").Record(t.Context(), "picky", "", func(r *timeline.Recorder) error {
		r.RemoveBlock(1)
		r.Step("A step that the refusal takes back.")
		return &timeline.Refused{Reason: "No.", Blocks: []ir.BlockID{1}, Needs: "mem2reg,dce"}
	})
	if err != nil {
		t.Fatal(err)
	}
	if s := tl.Step(1); tl.Len() != 2 || !s.Failed || s.Needs != "mem2reg,dce" || len(s.Blocks) != 1 {
		t.Errorf("got %d steps, and step 1 is %+v", tl.Len(), s)
	}
	if after, _ := tl.At(1); after.Funcs[0].Block(1) == nil {
		t.Error("the edit outlived the refusal")
	}
}
