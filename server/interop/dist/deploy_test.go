//go:build interop

package dist

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/store/storetest"
)

const dataFolder = "/var/lib/spile"

var masterKey = base64.StdEncoding.EncodeToString(make([]byte, 32))

// image is what the Dockerfile's default stage would be, with its binary built by the file's own commands.
type image struct {
	binary string
	user   string
	args   []string
	env    map[string]string
}

// No container engine is needed: each file is read by its own tool, and its commands are run directly.
func TestTheDeploymentFiles(t *testing.T) {
	t.Parallel()
	built := buildImage(t)
	t.Run("Dockerfile", func(t *testing.T) {
		requireVersion(t, built.binary)
		require.Equal(t, "10001:10001", built.user)
		built.requireServes(t, built.args, nil, "/readyz")
	})
	t.Run("Compose", func(t *testing.T) { checkCompose(t, built) })
	t.Run("Kubernetes", func(t *testing.T) { checkKubernetes(t, built) })
	t.Run("systemd", func(t *testing.T) { checkSystemd(t, built) })
}

// buildContext copies what .dockerignore lets through.
func buildContext(t *testing.T) string {
	t.Helper()
	root, dir := outside.Root(t), t.TempDir()
	ignore, err := os.ReadFile(filepath.Join(root, ".dockerignore"))
	require.NoError(t, err)
	for line := range strings.Lines(string(ignore)) {
		if name, allowed := strings.CutPrefix(strings.TrimSpace(line), "!"); allowed {
			run(t, root, nil, "cp", "-R", name, dir)
		}
	}
	return dir
}

func buildImage(t *testing.T) image {
	t.Helper()
	var parsed [][][2]string
	require.NoError(t, json.Unmarshal(outside.Python(t, "read_dockerfile.py", filepath.Join(outside.Root(t), "Dockerfile")), &parsed))
	stages := map[string][][2]string{}
	for _, stage := range parsed {
		for _, line := range stage {
			if from := regexp.MustCompile(`--from=(\S+)`).FindStringSubmatch(line[1]); from != nil {
				require.Contains(t, stages, from[1])
			}
		}
		from, name, _ := strings.Cut(stage[0][1], " AS ")
		stages[name] = append(append([][2]string{}, stages[from]...), stage...)
	}
	source, built := buildContext(t), image{env: map[string]string{}}
	for _, line := range stages["build"] {
		if line[0] == "RUN" {
			run(t, source, []string{"VERSION=" + version}, "sh", "-c", regexp.MustCompile(`--mount=\S+`).ReplaceAllString(line[1], ""))
		}
	}
	for _, line := range stages[""] {
		switch words := strings.Fields(line[1]); line[0] {
		case "COPY":
			if path, ours := strings.CutPrefix(words[1], "/src/"); ours {
				built.binary = filepath.Join(source, path)
			}
		case "ENV":
			for _, word := range words {
				name, value, _ := strings.Cut(word, "=")
				built.env[name] = value
			}
		case "USER":
			built.user = line[1]
		case "ENTRYPOINT":
			require.JSONEq(t, `["`+filepath.Base(built.binary)+`"]`, line[1])
		case "CMD":
			require.NoError(t, json.Unmarshal([]byte(line[1]), &built.args))
		}
	}
	require.Equal(t, dataFolder, built.env["SPILE_DATA_DIR"])
	return built
}

// requireServes starts a process as a file describes it, but on loopback, a test's database and a test's folder.
func (i image) requireServes(t *testing.T, args []string, given map[string]string, probes ...string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	settings := maps.Clone(i.env)
	maps.Copy(settings, given)
	maps.Copy(settings, map[string]string{"SPILE_LISTEN": listener.Addr().String(), "SPILE_DATABASE_URL": storetest.URL(t), "SPILE_DATA_DIR": t.TempDir()})
	known := run(t, "/", nil, i.binary, "serve", "--help") + " $SPILE_MASTER_KEY) $SPILE_ADMIN_TOKEN)"
	var env []string
	for name, value := range settings {
		require.Contains(t, known, "$"+name+")")
		env = append(env, name+"="+value)
	}
	process := spiletest.Start(t, spiletest.Command{Program: i.binary, Args: args, Env: env})
	process.Await("Spile is running")
	for _, path := range probes {
		requireAnswer(t, "http://"+listener.Addr().String()+path)
	}
	process.Stop()
}

func requireAnswer(t *testing.T, url string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	require.Equal(t, http.StatusOK, reply.StatusCode, url)
}

func deployFolder(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(outside.Root(t), "deploy", name)
}

func checkCompose(t *testing.T, built image) {
	t.Helper()
	var project struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
			Volumes     []struct{ Source, Target string }
		}
	}
	secrets := []string{"POSTGRES_PASSWORD=secret", "SPILE_MASTER_KEY=" + masterKey, spiletest.TokenSetting}
	config := run(t, deployFolder(t, "compose"), secrets, outside.Installed(t, "deploy", "bin", "docker-compose"), "config", "--format=json")
	require.NoError(t, json.Unmarshal([]byte(config), &project))
	for _, name := range []string{"web", "worker"} {
		service := project.Services[name]
		require.Equal(t, []struct{ Source, Target string }{{"data", dataFolder}}, service.Volumes)
		require.Equal(t, "postgres://spile:secret@postgres/spile", service.Environment["SPILE_DATABASE_URL"])
		built.requireServes(t, service.Command, service.Environment, "/readyz")
	}
}

type probe struct {
	Get struct{ Path string } `yaml:"httpGet"`
}

type pod struct {
	Grace      int `yaml:"terminationGracePeriodSeconds"`
	Containers []struct {
		Args      []string
		Env       []struct{ Name, Value string }
		Startup   probe `yaml:"startupProbe"`
		Liveness  probe `yaml:"livenessProbe"`
		Readiness probe `yaml:"readinessProbe"`
		Mounts    []struct {
			Path string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
	}
}

func checkKubernetes(t *testing.T, built image) {
	t.Helper()
	var roles []string
	documents := yaml.NewDecoder(strings.NewReader(run(t, deployFolder(t, "kubernetes"), nil, outside.Installed(t, "deploy", "bin", "kustomize"), "build")))
	for {
		var object struct {
			Kind string
			Spec struct{ Template struct{ Spec pod } }
		}
		err := documents.Decode(&object)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if object.Kind != "Deployment" {
			continue
		}
		pod := object.Spec.Template.Spec
		require.Len(t, pod.Containers, 1)
		container, env := pod.Containers[0], map[string]string{}
		for _, setting := range container.Env {
			env[setting.Name] = setting.Value + map[string]string{"SPILE_MASTER_KEY": masterKey, "SPILE_ADMIN_TOKEN": spiletest.Token}[setting.Name]
		}
		drain, err := time.ParseDuration(env["SPILE_DRAIN"])
		require.NoError(t, err)
		require.Greater(t, time.Duration(pod.Grace)*time.Second, drain+30*time.Second)
		require.Equal(t, dataFolder, container.Mounts[0].Path)
		require.Equal(t, "/readyz", container.Readiness.Get.Path)
		built.requireServes(t, container.Args, env, container.Startup.Get.Path, container.Liveness.Get.Path, container.Readiness.Get.Path)
		roles = append(roles, container.Args[1])
	}
	require.ElementsMatch(t, []string{"--role=web", "--role=worker"}, roles)
}

func checkSystemd(t *testing.T, built image) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(deployFolder(t, "systemd"), "spile.service"))
	require.NoError(t, err)
	unit, analyze := filepath.Join(t.TempDir(), "spile.service"), outside.Program(t, "systemd-analyze")
	require.NoError(t, os.WriteFile(unit, []byte(strings.Replace(string(text), "/usr/local/bin/spile", built.binary, 1)), 0o600))
	// A setting that systemd does not know is only a line of output.
	require.NotContains(t, run(t, "/", nil, "sh", "-c", `"$0" verify "$1" 2>&1`, analyze, unit), "spile.service:")
	run(t, "/", nil, analyze, "security", "--offline=true", "--threshold=25", unit)

	setting := regexp.MustCompile(`(?m)^Environment=(\w+)=(.*)$`).FindStringSubmatch(string(text))
	command := regexp.MustCompile(`(?m)^ExecStart=\S+ (.*)$`).FindStringSubmatch(string(text))
	built.requireServes(t, strings.Fields(command[1]), map[string]string{setting[1]: setting[2]}, "/readyz")
}
