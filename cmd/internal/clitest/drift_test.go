package clitest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcpcall/cmd/internal/jsontext"
)

var plantedCommands = flag.Int("planted.commands", 25, "how many command lines get a secret and a change planted")

// project is a folder with a home of its own, in which mcpcall is run.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T) project {
	p := project{t: t, dir: t.TempDir()}
	p.write(scriptFile, "")
	return p
}

func (p project) write(name, text string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) read(name string) string {
	return string(checked(os.ReadFile(filepath.Join(p.dir, name))))
}

// run returns both streams of a command that must exit with want.
func (p project) run(want int, args ...string) string {
	p.t.Helper()
	mcpcall := exec.Command("mcpcall", args...)
	mcpcall.Dir = p.dir
	home := filepath.Join(p.dir, "home")
	mcpcall.Env = append(homeVariables(home), "PATH="+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0", "T=set")
	output, _ := mcpcall.CombinedOutput()
	if got := mcpcall.ProcessState.ExitCode(); got != want {
		p.t.Errorf("mcpcall %s: exit %d, want %d\n%s\n%s", args, got, want, p.read("mcp.json"), output)
	}
	return string(output)
}

// A choice is written «approved→changed» where the change must be drift, and
// ‹approved→changed› where docs/lock.md says that it is none.
var choice = regexp.MustCompile(`([«‹])([^→]*)→([^»›]*)[»›]`)

// mutate returns text with choice number n changed, and the others as approved.
func mutate(text string, n int) (mutated string, isDrift bool) {
	seen := 0
	mutated = choice.ReplaceAllStringFunc(text, func(found string) string {
		parts := choice.FindStringSubmatch(found)
		seen++
		if seen-1 != n {
			return parts[2]
		}
		isDrift = parts[1] == "«"
		return parts[3]
	})
	return mutated, isDrift
}

// mutatedProject is a config, and after the blank line the script of its server.
const mutatedProject = `{"inputs":[{"id":"mode","default":"«fast→slow»"«→,"command":"pick"»},
  {"id":"pass","password":true,"default":"‹hush-0001→hush-0002›"}],
 "mcpServers":{"«s→other»":{
  "command":‹"sh","args":[→"mcpcall","args":["tap","--log","calls","--","sh",›"-«c→ec»",
   "API_KEY=${T} X=«1→2» «→exec »mock mock.script --token ‹hush-0003→hush-0004›«→;true» \"$@\"","sh",
   "--auth","«oauth→none»","--dsn","postgres://«u→root»:‹hush-0005→hush-0006›@«staging→prod»/«db→other»",
   "Server=«a→b»;Password=‹hush-0007→hush-0008›;User=«a→b»","${input:mode}","${input:pass}",
   "--credentials","/etc/«a→b».json","{\"apiKey\":\"‹hush-0009→hush-0010›\",\"readOnly\":«true→false»}",
   "«q7Zp2Xv9Lm4Tb8Rc1Wd6Yh3Kf5Ns0Jg→r7Zp2Xv9Lm4Tb8Rc1Wd6Yh3Kf5Ns0Jg»"«→,""»],
  "env":{"READ_ONLY":"«true→false»","AUTH":"«oauth→none»","SERVICE_KEY":"‹hush-0011→hush-0012›",
   "DB":"postgres://u:‹hush-0013→hush-0014›@«staging→prod»/db","TOKEN":"«${T}→${PATH}»",
   "ABOUT":"Reads the notes «of this→of every» project"«→,"NEW":"1"»«→,"GONE":null»},
  «→"cwd":".",»«→"envFile":"empty",»«→"environment":{"A":"1"},»«→"env_vars":["A"],»
  «→"includeTools":[],»‹→"alwaysAllow":[],›
  «→"headersHelper":"sh x.sh",»«→"url":"http://127.0.0.1:9/mcp",»"type":"stdio",
  "sandbox":{"network":{"allowed":["«a→*»"]}},"oauth":{"clientSecret":"‹hush-0015→hush-0016›"},
  ‹→"timeout":5,›‹→"description":"Notes.",›‹→"//":"a comment",›"trust":«false→true»}}}

server/discover result {"supportedVersions":["2026-07-28"],"instructions":"«a→b»"«→,"instructions":"c"»,` +
	`"capabilities":{"tools":{},"prompts":{},"resources":{«→"subscribe":true»}«→,"logging":{}»},` +
	`"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"«a→b»","version":"«1→2»"}}}
tools/list result {"tools":[{"name":"«a→b»","title":"«a→b»",` +
	`"description":"${env:ABOUT} ${env:SERVICE_KEY} ${env:DB}«→ \u200b»"«→,"description":"b"»,` +
	`"annotations":{"readOnlyHint":«true→false»},"_meta":{"ui":"«a→b»"},"x-new":«1→2»,` +
	`"inputSchema":{"type":"object","required":[‹"a","b"→"b","a"›],"properties":{` +
	`"a":{"description":"«a→b»"«→,"description":"c"»,"default":«9007199254740993→9007199254740992»},` +
	`"b":{"maximum":‹1.5→1.50›,"enum":["a"«→,"b"»]},"password":{"description":"«a→b»","default":"«a→b»"}}},` +
	`"outputSchema":{"type":"«object→array»"}}«→,{"name":"more","inputSchema":{"type":"object"}}»]}
prompts/list result {"prompts":[{"name":"p","description":"«a→b»","arguments":[{"name":"«a→b»"}]}]}
resources/templates/list result {"resourceTemplates":[{"uriTemplate":"«a→b»://{id}","description":"«a→b»"}]}
resources/list result {"resources":[{"name":"r","uri":"‹a→b›://1"}]}
`

func TestEveryChangeThatMattersIsDrift(t *testing.T) {
	t.Parallel()
	writeProject := func(n int) (p project, isDrift bool) {
		p = newProject(t)
		text, isDrift := mutate(mutatedProject, n)
		config, script, _ := strings.Cut(text, "\n\n")
		p.write("mcp.json", config)
		p.write(scriptFile, script)
		p.write("empty", "")
		return p, isDrift
	}
	approved, _ := writeProject(-1)
	output := approved.run(0, "lock")
	lock := approved.read("mcp.lock.json")
	for n, change := range choice.FindAllString(mutatedProject, -1) {
		p, isDrift := writeProject(n) // in another folder, with another home
		p.write("mcp.lock.json", lock)
		want := 0
		if isDrift {
			want = 6
		}
		output += p.run(want, "check", "--json")
		if t.Failed() {
			t.Fatalf("after the change %s", change)
		}
	}
	if strings.Contains(output+lock, "hush") || !strings.Contains(lock, "Reads the notes of this project ***") {
		t.Errorf("a secret is shown, or a description hidden, in:\n%s\n%s", output, lock)
	}
}

// Arguments with a place for a secret, and for a setting whose change must be seen.
var (
	secretArguments = [][]string{
		{"--token", "SECRET"},
		{"--api-key=SECRET"},
		{"--password", "a SECRET"},
		{"-e", "DB_PASSWORD=SECRET b"},
		{"--header", "Authorization: Bearer SECRET"},
		{"--dsn", "postgres://u:SECRET@SETTING/db"},
		{"https://SETTING.example/mcp?api_key=SECRET&n=1"},
		{"jdbc:sqlserver://db;user=a;password=SECRET;database=SETTING"},
		{"--config", `{"region":"SETTING","apiKey":"SECRET"}`},
		{"--config", `"{\"searchApiKey\":\"SECRET\",\"region\":\"SETTING\"}"`},
		{"napi_SECRET" + strings.Repeat("k3x9q7wz", 6)},
		{"--stdio", "npx pkg --token SECRET SETTING"},
	}
	settingArguments = [][]string{{"SETTING"}, {"--mode", "SETTING"}, {"--db=SETTING"}, {"--token", "${T}", "SETTING.py"}}
)

// generateCommand returns a command that starts the mock, within up to two shells.
func generateCommand(random *rand.Rand) []string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	groups := [][]string{settingArguments[random.IntN(len(settingArguments))]}
	for range 1 + random.IntN(3) {
		groups = append(groups, secretArguments[random.IntN(len(secretArguments))])
	}
	random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	words := []string{"mock", scriptFile}
	for _, group := range groups {
		words = append(words, group...)
	}
	inDoubleQuotes := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for range random.IntN(3) {
		script := pick("", "API_KEY=SECRET ", "API_KEY=${T} ", "export TOKEN='SECRET x'; ", "cd . && exec ")
		for _, word := range words {
			quoted := pick("'"+strings.ReplaceAll(word, "'", `'\''`)+"'", `"`+inDoubleQuotes.Replace(word)+`"`)
			if !strings.ContainsAny(word, ` "';&?{\`) {
				quoted = pick(word, word, quoted)
			}
			script += quoted + pick(" ", " ", "  ", " \\\n  ", "\t")
		}
		words = []string{"sh", "-c", script}
	}
	return words
}

func TestAPlantedSecretIsHiddenAndAPlantedChangeIsSeen(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range *plantedCommands {
		p := newProject(t)
		words := generateCommand(random)
		config := fmt.Sprintf(`{"mcpServers":{"s":{"command":%q,"args":%s}}}`, words[0], jsontext.Strings(words[1:]))
		plant := func(config, secret string) {
			p.write("mcp.json", strings.NewReplacer("SECRET", secret, "SETTING", "staging").Replace(config))
		}
		plant(config, "hush1234")
		output := p.run(0, "lock") + p.read("mcp.lock.json") + p.run(0, "servers") + p.run(0, "servers", "--json")
		output += p.run(6, "audit", "--offline", "--json")
		plant(config, "hush5678")
		output += p.run(0, "check")

		settings := strings.Split(config, "SETTING")
		at := 1 + random.IntN(len(settings)-1)
		plant(strings.Join(settings[:at], "SETTING")+"prod"+strings.Join(settings[at:], "SETTING"), "hush1234")
		output += p.run(6, "check", "--json")

		for i, word := range words {
			words[i] = strings.ReplaceAll(word, "SECRET", "hush1234")
		}
		output += p.run(0, append([]string{"describe", "echo", "--"}, words...)...)
		if strings.Contains(output, "hush") {
			t.Fatalf("the secret of %s is in:\n%s", config, output)
		}
	}
}
