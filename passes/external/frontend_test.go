package external_test

import (
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/external"
)

func compile(t *testing.T, name, text, env string) (*ir.Module, error) {
	inputs := []load.Input{{Name: name, Data: []byte(text)}}
	steps, err := load.Timeline(t.Context(), inputs, load.Options{TargetEnv: env, FrontEnd: external.Compile})
	if err != nil {
		return nil, err
	}
	return steps.At(0)
}

func labels(m *ir.Module) []string {
	var names []string
	f := m.Funcs[m.FuncNamed("main")]
	for b := range f.Blocks() {
		names = append(names, f.Label(b.ID))
	}
	return names
}

const shader = "#version 450\nlayout(local_size_x = 1) in;\nshared int x;\nvoid main() { if (x > 0) x = 1; }\n"

func TestFrontEndsAndTheirErrors(t *testing.T) {
	for tool, source := range map[string]string{"glslang": shader, "clang": "int x;\n\n\nint main(void) { if (x > 0) x = 1; }\n"} {
		t.Run(tool, func(t *testing.T) {
			peertest.Tool(t, tool)
			m, err := compile(t, "<stdin>", source, "")
			if err != nil || len(labels(m)) != 3 {
				t.Fatalf("want three blocks (%v)", err)
			}
			_, err = compile(t, "<stdin>", strings.Replace(source, "x = 1;", "y = 1;", 1), "")
			if err == nil || !strings.Contains(err.Error(), "'y'") || !strings.Contains(err.Error(), "line 4") {
				t.Errorf("a mistake gives %v", err)
			}
			t.Setenv("PATH", "")
			_, err = compile(t, "<stdin>", source, "")
			if err == nil || !strings.Contains(err.Error(), tool+", which is not on PATH; install") {
				t.Errorf("without the tool: %v", err)
			}
		})
	}
}

func TestALineWithoutAnInputSaysSo(t *testing.T) {
	c, _ := external.ParseCompiler([]string{peertest.Tool(t, "opt"), "-O1"})
	if _, err := c.Run(t.Context(), "opt", load.Options{}); err == nil || !strings.Contains(err.Error(), "name its input") {
		t.Errorf("got %v", err)
	}
}

func TestCKeepsItsNames(t *testing.T) {
	peertest.Tool(t, "clang")
	m, err := compile(t, "a.c", "int main(void) { goto mid; mid: return 0; }", "")
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(labels(m), " "); got != "entry mid" {
		t.Error(got)
	}
}

func TestShadersGetTheVersionThatTheyNeed(t *testing.T) {
	peertest.Tool(t, "glslang")
	const (
		subgroup = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\n" +
			"layout(local_size_x = 4) in;\nvoid main() { subgroupElect(); }\n"
		ray = "#version 460\n#extension GL_EXT_ray_tracing : require\n" +
			"layout(location = 0) rayPayloadInEXT vec3 p;\nvoid main() { p = vec3(0); }\n"
		openGL = "#version 330 core\nuniform float u;\nuniform sampler2D s;\nin vec2 p;\nout vec4 c;\n" +
			"void main() { c = texture(s, p) * u; }\n"
	)
	for _, c := range []struct {
		text, env string
		minor     byte // of SPIR-V's version
	}{
		{shader, "", 0}, {subgroup, "", 3}, {ray, "", 5}, {openGL, "", 6},
		{shader, "vulkan1.3", 6}, {shader, "spv1.4", 4}, {ray, "vulkan1.1spv1.4", 4}, {shader, "opengl4.5", 0},
	} {
		m, err := compile(t, "<stdin>", c.text, c.env)
		if err != nil {
			t.Errorf("for %q: %v", c.env, err)
			continue
		}
		binary, err := m.Dialect.Write(m, ".spv")
		if err != nil || binary[5] != c.minor {
			t.Errorf("%q for %q is not SPIR-V 1.%d (%v)", c.text, c.env, c.minor, err)
		}
	}
}
