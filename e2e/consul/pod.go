package consul

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/cert-manager/cert-manager/kms-issuer-e2e/harness"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

//go:embed consul-k8s.sh
var consulK8s []byte

// Pod does a kubelet's part for a stored pod: it lays out the volumes, and runs each container's own
// command and environment as a process. A container's absolute paths are moved into a folder that
// holds its mounts and no others.
type Pod struct {
	*corev1.Pod
	env *harness.Env
	dir string
}

// Schedule creates a pod, and lays it out on the agent's node once its volumes exist.
func Schedule(env *harness.Env, pod *corev1.Pod, node *Agent) *Pod {
	t := env.T
	t.Helper()
	p := &Pod{Pod: Create(env, pod), env: env, dir: harness.TempDir(t)}
	p.Status.HostIP, p.Status.PodIP = node.IP, newAddress(t)

	p.write("bin/consul-k8s", consulK8s, 0o700)
	p.write("bin/consul-k8s-control-plane", consulK8s, 0o700)
	for _, tool := range []string{"consul", "openssl"} {
		p.link(harness.Tool(t, tool), filepath.Join(p.dir, "bin", tool))
	}
	p.SyncVolumes()
	for _, container := range p.containers() {
		for _, mount := range container.VolumeMounts {
			p.link(filepath.Join(p.dir, "volumes", mount.Name, mount.SubPath), p.Path(container.Name, mount.MountPath))
		}
	}
	return p
}

func (p *Pod) write(path string, content []byte, mode os.FileMode) {
	t := p.env.T
	t.Helper()
	path = filepath.Join(p.dir, path)
	harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(t, os.WriteFile(path+".new", content, 0o600))
	harness.Must(t, os.Chmod(path+".new", mode))
	harness.Must(t, os.Rename(path+".new", path))
}

func (p *Pod) link(target, path string) {
	p.env.T.Helper()
	harness.Must(p.env.T, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(p.env.T, os.Symlink(target, path))
}

// SyncVolumes brings the volumes up to date with their Secrets and ConfigMaps.
func (p *Pod) SyncVolumes() {
	env := p.env
	env.T.Helper()
	for _, volume := range p.Spec.Volumes {
		dir := filepath.Join("volumes", volume.Name)
		switch source := volume.VolumeSource; {
		case source.Secret != nil:
			secret := p.waitForKeys("secret/"+source.Secret.SecretName, source.Secret.Items)
			for _, item := range itemsOf(secret, source.Secret.Items) {
				p.write(filepath.Join(dir, item.Path), secret.Bytes("data."+item.Key), os.FileMode(*source.Secret.DefaultMode))
			}
		case source.ConfigMap != nil:
			configMap := p.waitForKeys("configmap/"+source.ConfigMap.Name, source.ConfigMap.Items)
			for _, item := range itemsOf(configMap, source.ConfigMap.Items) {
				p.write(filepath.Join(dir, item.Path), []byte(configMap.Str("data."+item.Key)), os.FileMode(*source.ConfigMap.DefaultMode))
			}
		case source.Projected != nil && source.Projected.Sources[0].ServiceAccountToken != nil:
			p.write(filepath.Join(dir, "token"), []byte(accountToken(env, p.Spec.ServiceAccountName)), 0o644)
		case source.EmptyDir != nil:
			harness.Must(env.T, os.MkdirAll(filepath.Join(p.dir, dir), 0o700))
		default:
			env.T.Fatalf("cannot lay out the volume %s", volume.Name)
		}
	}
}

// itemsOf gives every key of an object whose volume lists none.
func itemsOf(object harness.Object, listed []corev1.KeyToPath) []corev1.KeyToPath {
	if len(listed) == 0 {
		for key := range object.Field("data").(map[string]any) {
			listed = append(listed, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	return listed
}

func (p *Pod) waitForKeys(ref string, items []corev1.KeyToPath) harness.Object {
	p.env.T.Helper()
	return p.env.WaitFor(ref, "to be mountable", func(object harness.Object) error {
		for _, item := range items {
			if object.Field("data."+item.Key) == nil {
				return fmt.Errorf("it has no key %s", item.Key)
			}
		}
		return nil
	})
}

func accountToken(env *harness.Env, account string) string {
	env.T.Helper()
	accounts := env.Kube.CoreV1().ServiceAccounts(env.Namespace)
	reply, err := accounts.CreateToken(context.Background(), account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	harness.Must(env.T, err)
	return reply.Status.Token
}

func (p *Pod) containers() []corev1.Container {
	return slices.Concat(p.Spec.InitContainers, p.Spec.Containers)
}

func (p *Pod) container(name string) corev1.Container {
	p.env.T.Helper()
	index := slices.IndexFunc(p.containers(), func(c corev1.Container) bool { return c.Name == name })
	if index < 0 {
		p.env.T.Fatalf("the pod %s has no container %s", p.Name, name)
	}
	return p.containers()[index]
}

// Path gives the place on this machine of a path in a container.
func (p *Pod) Path(container, path string) string {
	return filepath.Join(p.dir, "containers", container, path)
}

var (
	containerPath     = regexp.MustCompile(`(^|[\s="'>])(/consul/|/var/run/secrets/)`)
	variableReference = regexp.MustCompile(`\$\(\w+\)`)
)

// command prepares words to run in a container.
func (p *Pod) command(name string, words ...string) *exec.Cmd {
	p.env.T.Helper()
	fields := map[string]string{
		"status.hostIP": p.Status.HostIP, "status.podIP": p.Status.PodIP,
		"metadata.name": p.Name, "metadata.namespace": p.Namespace,
	}
	// As with a kubelet, a reference to a variable that is defined only later stays as it is.
	defined := map[string]string{}
	resolve := func(text string) string {
		text = containerPath.ReplaceAllString(text, "${1}"+p.Path(name, "")+"${2}")
		return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
			if value, found := defined[strings.Trim(reference, "$()")]; found {
				return value
			}
			return reference
		})
	}

	cmd := exec.Command("env")
	cmd.Dir = p.dir
	cmd.Env = []string{"PATH=" + filepath.Join(p.dir, "bin") + ":/usr/bin:/bin"}
	for _, variable := range p.container(name).Env {
		value := resolve(variable.Value)
		if variable.ValueFrom != nil {
			value = fields[variable.ValueFrom.FieldRef.FieldPath]
		}
		defined[variable.Name] = value
		cmd.Env = append(cmd.Env, variable.Name+"="+value)
	}
	for _, word := range words {
		cmd.Args = append(cmd.Args, resolve(word))
	}
	return cmd
}

// Exec runs a command in a container. An error holds what it printed, and not the command.
func (p *Pod) Exec(container string, words ...string) (string, error) {
	p.env.T.Helper()
	output, err := p.command(container, words...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", container, err, strings.TrimSpace(string(output)))
	}
	return string(output), err
}

// Run runs a container to its end.
func (p *Pod) Run(name string) (string, error) {
	p.env.T.Helper()
	container := p.container(name)
	return p.Exec(name, slices.Concat(container.Command, container.Args)...)
}

// Start runs a container in the background. Its log goes on from that of an earlier run.
func (p *Pod) Start(name string) *harness.Process {
	p.env.T.Helper()
	container := p.container(name)
	process := harness.StartProcess(p.env.T, p.command(name, slices.Concat(container.Command, container.Args)...), filepath.Join(p.dir, name+".log"))
	// A container's processes end together.
	p.env.T.Cleanup(func() {
		if process.Running() {
			_ = syscall.Kill(-process.PID(), syscall.SIGKILL)
		}
	})
	return process
}

// Init runs the init containers in order.
func (p *Pod) Init() error {
	p.env.T.Helper()
	for _, container := range p.Spec.InitContainers {
		if _, err := p.Run(container.Name); err != nil {
			return err
		}
	}
	return nil
}

// PreStop runs a container's hook.
func (p *Pod) PreStop(name string) error {
	p.env.T.Helper()
	_, err := p.Exec(name, p.container(name).Lifecycle.PreStop.Exec.Command...)
	return err
}
