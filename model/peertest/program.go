package peertest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Program is an arbitrary directed graph that computes a hash of its path.
// Block 0 is the entry, and nothing targets it. A block with one successor
// jumps, one with two branches, and one with more switches; the first is the
// true side or the default.
type Program struct {
	Succs [][]int
	SSA   bool // use phis, and a value and an address from a distant dominator
}

const hashFactor = 0x9E3779B1

// RandomProgram returns a graph of up to n blocks. It may have self loops,
// repeated targets, irreducible cycles, endless loops and unreachable blocks.
func RandomProgram(seed uint64, n int) Program {
	rng := rand.New(rand.NewPCG(seed, 0))
	n = 2 + rng.IntN(n-1)
	p := Program{make([][]int, n), rng.IntN(2) == 0}
	backward, reach := rng.Float64()*rng.Float64(), 1+rng.IntN(n)
	for b := range n - 1 {
		for range []int{0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5}[max(rng.IntN(12), 1-b)] {
			to := min(b+1+rng.IntN(reach), n-1)
			if rng.Float64() < backward {
				to = 1 + rng.IntN(n-1)
			} else if len(p.Succs[b]) == 0 && rng.IntN(2) == 0 {
				to = b + 1
			}
			p.Succs[b] = append(p.Succs[b], to)
		}
		rng.Shuffle(len(p.Succs[b]), func(i, j int) { p.Succs[b][i], p.Succs[b][j] = p.Succs[b][j], p.Succs[b][i] })
	}
	return p
}

// ParseProgram reads a graph written as 0>3,1; 1>2. A block that is only a
// target returns.
func ParseProgram(text string, ssa bool) Program {
	p := Program{SSA: ssa}
	for part := range strings.SplitSeq(text, ";") {
		var blocks []int
		for field := range strings.FieldsFuncSeq(part, func(c rune) bool { return c < '0' || c > '9' }) {
			b, _ := strconv.Atoi(field) // digits only
			blocks = append(blocks, b)
		}
		p.Succs = append(p.Succs, make([][]int, max(slices.Max(blocks)+1-len(p.Succs), 0))...)
		p.Succs[blocks[0]] = blocks[1:]
	}
	return p
}

// String returns the graph as ParseProgram reads it.
func (p Program) String() string {
	var parts []string
	for b, succs := range p.Succs {
		if len(succs) > 0 {
			parts = append(parts, fmt.Sprintf("%d>%s", b, strings.ReplaceAll(strings.Trim(fmt.Sprint(succs), "[]"), " ", ",")))
		}
	}
	return strings.Join(parts, "; ")
}

// reached marks the blocks that the entry reaches without passing avoid.
func (p Program) reached(avoid int) []bool {
	seen := make([]bool, len(p.Succs))
	for work := []int{0}; len(work) > 0; work = work[1:] {
		if b := work[0]; !seen[b] && b != avoid {
			seen[b], work = true, append(work, p.Succs[b]...)
		}
	}
	return seen
}

// far returns for each block a strict dominator whose hash it adds, or -1.
func (p Program) far() []int {
	far := slices.Repeat([]int{-1}, len(p.Succs))
	if !p.SSA {
		return far
	}
	reachable := p.reached(-1)
	for d := range p.Succs {
		for b, seen := range p.reached(d) {
			if reachable[b] && !seen && b != d && (far[b] < 0 || (b+d)%3 > 0) {
				far[b] = d
			}
		}
	}
	return far
}

func (p Program) preds() [][]int {
	preds := make([][]int, len(p.Succs))
	for b, succs := range p.Succs {
		for _, s := range succs {
			if n := len(preds[s]); n == 0 || preds[s][n-1] != b {
				preds[s] = append(preds[s], b)
			}
		}
	}
	return preds
}

// Simulate returns the hash for an input, if the program returns within limit blocks.
func (p Program) Simulate(input uint32, limit int) (hash uint32, ok bool) {
	far, latest := p.far(), make([]uint32, len(p.Succs))
	hash = input
	for b := 0; limit > 0; limit-- {
		if hash += uint32(b + 1); far[b] >= 0 {
			hash += latest[far[b]]
		}
		hash *= hashFactor
		latest[b] = hash
		succs := p.Succs[b]
		if len(succs) == 0 {
			return hash, true
		}
		b = succs[int(hash>>16)%len(succs)]
	}
	return 0, false
}

const shaderHead = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %words ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %words
%word = OpTypePointer StorageBuffer %uint
%pBuffer = OpTypePointer StorageBuffer %Buffer
%buffer = OpVariable %pBuffer StorageBuffer
`

// Shader returns the program as a compute shader for SPIR-V 1.3, with no merge
// declarations. It replaces word 0 of the buffer at 0:0 by the hash.
func (p Program) Shader() []byte {
	out := fmt.Appendf([]byte(shaderHead), "%%factor = OpConstant %%uint %d\n", uint32(hashFactor))
	line := func(format string, args ...any) {
		out = append(append(out, strings.ReplaceAll(fmt.Sprintf(format, args...), "$", "%")...), '\n')
	}
	for k := range max(len(p.Succs), 16) + 1 {
		line("$k%d = OpConstant $uint %[1]d", k)
	}
	line("$main = OpFunction $void None $fn")
	far, preds := p.far(), p.preds()
	for b, succs := range p.Succs {
		line("$b%d = OpLabel", b)
		if p.SSA && len(preds[b]) > 0 {
			line("$in%d = OpPhi $uint%s", b, each(preds[b], " $h%[2]d $b%[2]d"))
		}
		line("$p%d = OpAccessChain $word $buffer $k0 $k0", b)
		if !p.SSA || len(preds[b]) == 0 {
			line("$in%d = OpLoad $uint $p%[1]d", b)
		}
		line("$a%d = OpIAdd $uint $in%[1]d $k%d", b, b+1)
		line("$f%d = OpIAdd $uint $a%[1]d %s", b, or(far[b], "$h%d", "$k0"))
		line("$h%d = OpIMul $uint $f%[1]d $factor", b)
		line("OpStore %s $h%d", or(far[b], "$p%d", fmt.Sprint("$p", b)), b)
		if len(succs) > 1 {
			line("$s%d = OpShiftRightLogical $uint $h%[1]d $k16\n$r%[1]d = OpUMod $uint $s%[1]d $k%d", b, len(succs))
		}
		switch len(succs) {
		case 0:
			line("OpReturn")
		case 1:
			line("OpBranch $b%d", succs[0])
		case 2:
			line("$c%d = OpIEqual $bool $r%[1]d $k0\nOpBranchConditional $c%[1]d $b%d $b%d", b, succs[0], succs[1])
		default:
			line("OpSwitch $r%d $b%d%s", b, succs[0], each(succs[1:], " %d $b%d"))
		}
	}
	return append(out, "OpFunctionEnd\n"...)
}

var (
	laterLoad = regexp.MustCompile(`OpLoad %uint %p[1-9]\d*`)
	store     = regexp.MustCompile(`OpStore %p\d+ (\S+)`)
)

// LavapipeShader is Shader, but one without phis passes its hash on in a
// variable of the function. Lavapipe 22.3 gets about one such graph in thirty
// wrong if each block loads from the buffer what the last stored there.
func (p Program) LavapipeShader() []byte {
	if p.SSA {
		return p.Shader()
	}
	text := strings.NewReplacer("%main = ", "%local = OpTypePointer Function %uint\n%main = ",
		"%b0 = OpLabel", "%b0 = OpLabel\n%hash = OpVariable %local Function").Replace(string(p.Shader()))
	return []byte(store.ReplaceAllString(laterLoad.ReplaceAllString(text, "OpLoad %uint %hash"), "$0\nOpStore %hash $1"))
}

// each formats every block with its position, counted from 1, and its number.
func each(blocks []int, format string) string {
	var s strings.Builder
	for i, b := range blocks {
		fmt.Fprintf(&s, format, i+1, b)
	}
	return s.String()
}

func or(b int, format, none string) string {
	if b < 0 {
		return none
	}
	return fmt.Sprintf(format, b)
}
