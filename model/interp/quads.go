package interp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// laneInfix joins the name of an input to the number of a lane that has its own.
const laneInfix = ".lane"

// drawNearFirstLane returns a lane's input as a neighbouring fragment would have it: the first
// lane's integer, or a float a small step from the first lane's. Lanes then mostly branch alike,
// which derivatives need. With one seed in three, lanes have unrelated inputs instead.
func (run *Run) drawNearFirstLane(src Source) (bits uint64, ok bool) {
	in := run.Input
	if len(run.Lanes) == 1 || in.Seed%3 == 0 {
		return 0, false
	}
	region, number, _ := strings.Cut(src.Region, laneInfix)
	lane, err := strconv.Atoi(number)
	if _, drawn := in.Words[Place{region, src.Offset >> 2}]; err != nil || !drawn {
		return 0, false
	}
	s := src.Scalar
	if !s.IsFloat() || s.Bits < 32 {
		return in.Get(Source{Region: region, Offset: src.Offset &^ 3, Scalar: sem.Scalar{Bits: max(s.Bits, 32)}}), true
	}
	h := sem.Mix(sem.Mix(in.Seed, sem.HashText(region)), uint64(src.Offset))
	column, row := uint64(lane%2), uint64(lane/2)
	step := float64(column*(1+h%8)+row*(1+h/8%8)) / 128
	return s.Encode(s.Decode(in.Get(Source{Region: region, Offset: src.Offset, Scalar: s})) + step), true
}

// SetInEachLane is Set, also in the other lanes that have such an input, if it is that of the first lane.
func (in *Input) SetInEachLane(src Source, bits uint64, lanes int) {
	in.Set(src, bits)
	for lane := 1; lane < min(lanes, sem.SubgroupSize) && in.Seed%3 != 0; lane++ {
		other := src
		other.Region = fmt.Sprint(src.Region, laneInfix, lane)
		if _, has := in.Words[Place{other.Region, src.Offset >> 2}]; has {
			in.Set(other, bits)
		}
	}
}

// IsZeroByDefault reports whether a region is memory that holds zeros unless the input says otherwise.
func (r *Routine) IsZeroByDefault(region string) bool {
	name, _, _ := strings.Cut(region, laneInfix)
	g := r.Program.Globals[name]
	return g != nil && g.Fill == sem.Given && r.Arguments[name] == nil
}
