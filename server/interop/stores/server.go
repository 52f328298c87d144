//go:build interop || bench

// Package stores runs an S3 server and Azurite on loopback, and tests the sinks for them.
package stores

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
)

// The names that both servers have.
const (
	Account = "spiletest"
	Bucket  = "lake"
)

// Secret is the account's key on both servers.
var Secret = base64.StdEncoding.EncodeToString([]byte("the key of the test's account"))

// Starters start each kind of server until a test ends.
var Starters = map[string]func(testing.TB) *Server{"s3": startMinIO, "azblob": startAzurite}

// Server is a running store with one bucket, which tests reach without Spile's code.
type Server struct {
	// One of S3 and Azure is set.
	S3    *minio.Client
	Azure *azblob.Client

	address string
	spec    func(endpoint, prefix string) api.ConnectionSpec
	keys    func(t testing.TB, prefix string) []string
	get     func(ctx context.Context, key string) (io.ReadCloser, error)
	put     func(ctx context.Context, key string, data []byte) error
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// run starts a program and waits until a URL of it answers.
func run(t testing.TB, command *exec.Cmd, url string, env ...string) {
	command.Dir = t.TempDir()
	command.Env = append([]string{"HOME=" + command.Dir, "PATH=" + os.Getenv("PATH")}, env...)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	command.Stderr = os.Stderr
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	require.Eventually(t, func() bool {
		reply, err := http.Get(url)
		return err == nil && reply.Body.Close() == nil && reply.StatusCode < 500
	}, startPatience, 50*time.Millisecond)
}

// startPatience is long because a store starts while many other lanes compete for the processors.
const startPatience = 4 * spiletest.Patience

func startMinIO(t testing.TB) *Server {
	s := &Server{address: "127.0.0.1:" + freePort(t)}
	run(t, exec.Command(outside.Installed(t, "minio", "bin", "minio"), "server", "--quiet", "--address", s.address, "data"),
		"http://"+s.address+"/minio/health/cluster",
		"MINIO_ROOT_USER="+Account, "MINIO_ROOT_PASSWORD="+Secret, "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_CI_CD=on")
	var err error
	s.S3, err = minio.New(s.address, &minio.Options{Creds: credentials.NewStaticV4(Account, Secret, "")})
	require.NoError(t, err)
	require.NoError(t, s.S3.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{}))
	s.spec = func(endpoint, prefix string) api.ConnectionSpec {
		return api.ConnectionSpec{URL: "s3://" + Bucket + "/" + prefix, Password: Secret, Options: api.Options{"endpoint": endpoint, "access_key_id": Account}}
	}
	s.keys = func(t testing.TB, prefix string) (keys []string) {
		for object := range s.S3.ListObjectsIter(t.Context(), Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
			require.NoError(t, object.Err)
			keys = append(keys, object.Key)
		}
		return keys
	}
	s.get = func(ctx context.Context, key string) (io.ReadCloser, error) {
		return s.S3.GetObject(ctx, Bucket, key, minio.GetObjectOptions{})
	}
	s.put = func(ctx context.Context, key string, data []byte) error {
		_, err := s.S3.PutObject(ctx, Bucket, key, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
		return err
	}
	return s
}

func startAzurite(t testing.TB) *Server {
	port := freePort(t)
	s := &Server{address: "127.0.0.1:" + port}
	run(t, exec.Command(outside.Installed(t, "azurite", "node_modules", ".bin", "azurite-blob"),
		"--blobHost", "127.0.0.1", "--blobPort", port, "--disableTelemetry", "--silent", "--skipApiVersionCheck", "--inMemoryPersistence"),
		"http://"+s.address+"/"+Account, "AZURITE_ACCOUNTS="+Account+":"+Secret)
	key, err := azblob.NewSharedKeyCredential(Account, Secret)
	require.NoError(t, err)
	s.Azure, err = azblob.NewClientWithSharedKeyCredential("http://"+s.address+"/"+Account, key, nil)
	require.NoError(t, err)
	_, err = s.Azure.CreateContainer(t.Context(), Bucket, nil)
	require.NoError(t, err)
	s.spec = func(endpoint, prefix string) api.ConnectionSpec {
		return api.ConnectionSpec{URL: "azblob://" + Account + "/" + Bucket + "/" + prefix, Password: Secret, Options: api.Options{"endpoint": endpoint + "/" + Account}}
	}
	s.keys = func(t testing.TB, prefix string) (keys []string) {
		for pages := s.Azure.NewListBlobsFlatPager(Bucket, &azblob.ListBlobsFlatOptions{Prefix: &prefix}); pages.More(); {
			page, err := pages.NextPage(t.Context())
			require.NoError(t, err)
			for _, item := range page.Segment.BlobItems {
				keys = append(keys, *item.Name)
			}
		}
		return keys
	}
	s.get = func(ctx context.Context, key string) (io.ReadCloser, error) {
		reply, err := s.Azure.DownloadStream(ctx, Bucket, key, nil)
		return reply.Body, err
	}
	s.put = func(ctx context.Context, key string, data []byte) error {
		_, err := s.Azure.UploadBuffer(ctx, Bucket, key, data, nil)
		return err
	}
	return s
}
