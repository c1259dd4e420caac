package load

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
)

// The passes of LLVM's that do more than their dumps show.
const (
	inlinerPass           = "InlinerPass"                 // has the functions that it no longer needs deleted
	argumentPromotionPass = "ArgumentPromotionPass"       // rewrites a signature and its callers
	deadArgumentPass      = "DeadArgumentEliminationPass" // rewrites signatures

	startsPipeline = "Annotation2MetadataPass" // is the first pass of -O1, -O2, -O3, -Os and -Oz
	endsPipeline   = "AnnotationRemarksPass"   // runs after all their optimizations

	startsCodegen = "pre-isel-intrinsic-lowering" // is the first pass of llc

	regionPass = "structurizecfg" // runs on each region, in the legacy pass manager

	precedesLoopPasses = "LCSSAPass"

	unannounced = "a pass that prints no banner"
)

// silentBefore names the passes that run without a banner, by the pass that follows.
var silentBefore = map[string]string{"split-region-exit-blocks": "reg2mem"}

// isAnalysis reports whether a pass never changes the program.
func isAnalysis(pass string) bool {
	return pass == "verify" ||
		strings.HasPrefix(pass, "RequireAnalysisPass<") || strings.HasPrefix(pass, "InvalidateAnalysisPass<")
}

// instrumenter matches the passes that add checks, counters or calls to a runtime.
var instrumenter = lazy.Regexp(`^(\w*(Sanitizer(Coverage)?|Profiler|Instrumenter)Pass|BoundsCheckingPass|` +
	`PGOInstrumentationGen|InstrProfiling(LoweringPass)?|(post-inline-)?ee-instrument|safe-stack)$`)
