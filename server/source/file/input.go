package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/spile-hq/spile/server/connector"
	filesink "github.com/spile-hq/spile/server/sink/file"
)

// surveyed is one version of a file, read with some options.
type surveyed struct {
	name    string
	options connector.Options
	version fs.FileInfo
	format  format
	// digest is that of a text file, once a pass has reached its end. It shows a change that kept size and time.
	digest atomic.Uint64
	contents
}

// surveys keeps the latest ones, since a page or a run asks about a file several times and each answer takes a whole pass.
type surveys struct {
	mu   sync.Mutex
	kept []*surveyed
}

const keptSurveys = 16

func (s *surveys) find(wanted *surveyed) *surveyed {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.kept {
		if kept.name == wanted.name && maps.Equal(kept.options, wanted.options) && sameVersion(kept.version, wanted.version) {
			return kept
		}
	}
	return nil
}

func (s *surveys) keep(found *surveyed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = slices.Insert(s.kept[:min(len(s.kept), keptSurveys-1)], 0, found)
}

func (s *surveys) forget(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = slices.DeleteFunc(s.kept, func(kept *surveyed) bool { return kept.name == name })
}

// sameVersion knows that an object store gives an object's version as Sys.
func sameVersion(a, b fs.FileInfo) bool {
	version, isObject := a.Sys().(string)
	return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && (isObject && b.Sys() == version || os.SameFile(a, b))
}

func (s *source) survey(ctx context.Context, subject connector.Subject) (*surveyed, error) {
	found := &surveyed{name: path.Clean(subject.Object.Name), options: subject.Options}
	if !fs.ValidPath(found.name) {
		return nil, connector.Invalid("the name %q must be a path inside the connection's folder, such as sales/orders.csv", subject.Object.Name)
	}
	var err error
	switch found.version, err = s.store.Stat(ctx, found.name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &connector.Error{Origin: connector.InSource, NotFound: true, Err: fmt.Errorf("there is no file %s", found.name),
			Advice: "Names start at the connection's folder, and letter case counts."}
	case err != nil:
		return nil, connector.BlameSource(err)
	case found.version.IsDir():
		return nil, connector.Invalid("%s is a folder; name one file in it", found.name)
	case !found.version.Mode().IsRegular():
		return nil, connector.Invalid("%s is a link or a device, not a plain file", found.name)
	}
	if kept := s.surveys.find(found); kept != nil {
		return kept, nil
	}
	if found.format, err = findFormat(subject.Options[formatOptionName], found.name); err != nil {
		return nil, err
	}
	err = s.use(ctx, found, func(in *input) (err error) {
		if err = checkSignature(in, found.format); err == nil {
			found.contents, err = found.format.survey(in)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.surveys.keep(found)
	return found, nil
}

var errChanged = errors.New("changed while it was read")

// use runs do on the surveyed version of a file, and fails if that is not what the name held throughout.
func (s *source) use(ctx context.Context, file *surveyed, do func(*input) error) error {
	in := &input{surveyed: file, ctx: ctx}
	err := s.checkVersion(ctx, file)
	if err == nil {
		if in.reader, err = s.store.Open(ctx, file.name); err != nil {
			return connector.BlameSource(err)
		}
		defer in.reader.Close()
		err = do(in)
		// A change, or a failure of the store, explains whatever a decoder made of it.
		if failure := in.failure.Load(); failure != nil {
			err = *failure
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if changed := s.checkVersion(ctx, file); changed != nil {
			err = changed
		}
	}
	if !errors.Is(err, errChanged) {
		return about(file.name, err)
	}
	s.surveys.forget(file.name)
	return &connector.Error{Origin: connector.InSource, Passing: true, Err: fmt.Errorf("%s %w", file.name, errChanged),
		Advice: "Write the file under another name, and rename it when it is complete."}
}

func (s *source) checkVersion(ctx context.Context, file *surveyed) error {
	now, err := s.store.Stat(ctx, file.name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !sameVersion(file.version, now) {
		return errChanged
	}
	return connector.BlameSource(err)
}

// input is an open file.
type input struct {
	*surveyed
	ctx     context.Context
	reader  filesink.Reader
	failure atomic.Pointer[error]
}

func (in *input) ReadAt(data []byte, offset int64) (int, error) {
	if in.ctx.Err() != nil {
		return 0, context.Cause(in.ctx)
	}
	connector.Pulse(in.ctx)
	n, err := in.reader.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		in.failure.Store(new(connector.BlameSource(err)))
	}
	return n, err
}

func (in *input) whole() *io.SectionReader { return io.NewSectionReader(in, 0, in.reader.Size()) }

// stream starts a pass that fails at its end if it has met other bytes than the first.
func (in *input) stream() io.Reader {
	return &digested{from: in.whole(), hash: xxh3.New(), first: &in.digest}
}

type digested struct {
	from  io.Reader
	hash  *xxh3.Hasher
	first *atomic.Uint64
}

func (d *digested) Read(data []byte) (int, error) {
	n, err := d.from.Read(data)
	_, _ = d.hash.Write(data[:n]) // A hash takes all it is given.
	if errors.Is(err, io.EOF) && !d.first.CompareAndSwap(0, d.hash.Sum64()) && d.first.Load() != d.hash.Sum64() {
		return n, errChanged
	}
	return n, err
}
