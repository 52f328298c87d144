package file

import (
	"context"
	"fmt"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

const (
	// writeBuffer is the most that a file holds back, and so the size of a Parquet row group. Partitions share twice that.
	writeBuffer = 16 << 20
	// maxFiles stops a load that is partitioned by something like a document number.
	maxFiles = 10_000
)

var (
	_ connector.RejectKeeper = (*load)(nil)
	_ connector.Screener     = (*load)(nil)
	_ connector.Verifier     = (*load)(nil)
)

type load struct {
	*destination
	schema   *batch.Schema
	sequence int64
	commit   string
	path     string
	// needsFile means that even no rows must give a file.
	needsFile bool

	// filing lasts as long as the load's files may be written, which is longer than the call that creates one.
	filing     context.Context
	stopFiling context.CancelFunc

	router    *router
	parts     []*part
	rejected  *part
	spills    []*part
	staged    bool
	recording bool
}

func (d *destination) Begin(ctx context.Context, schema *batch.Schema) (connector.Load, error) {
	if d.load != nil {
		if err := d.Close(); err != nil {
			return nil, err
		}
		d.load = nil
		if err := d.claim(ctx); err != nil {
			return nil, err
		}
	}
	partitioner, err := newPartitioner(d.target.partitionBy, schema)
	if err != nil {
		return nil, err
	}
	l := &load{destination: d, schema: schema, sequence: 1, path: d.target.expand(time.Now(), d.writer.Run)}
	if d.latest != nil {
		l.sequence = d.latest.Sequence + 1
	}
	l.commit = fmt.Sprintf("%06d-%s", l.sequence, randomHex())
	l.router = newRouter(l, partitioner)
	taken, err := l.checkPlace(ctx)
	if err != nil {
		return nil, err
	}
	isFeed := schema.Index(batch.OpColumn) >= 0
	if isFeed && taken && d.latest == nil {
		if err := l.checkNoFeed(ctx); err != nil {
			return nil, err
		}
	}
	l.needsFile = !taken && !isFeed || d.latest == nil || d.target.write == connector.Replace
	l.filing, l.stopFiling = context.WithCancel(context.WithoutCancel(ctx))
	d.load = l
	return l, nil
}

func (l *load) Write(ctx context.Context, b *batch.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	defer context.AfterFunc(ctx, l.stopFiling)()
	return l.explain(ctx, l.router.write(b))
}

// newPart starts the next data file.
func (l *load) newPart(partition string, buffer int) (*part, error) {
	if len(l.parts) == maxFiles {
		return nil, &connector.Error{
			Origin: connector.InSettings, Err: fmt.Errorf("this run would write more than %d files", maxFiles),
			Advice: "Partition by columns with fewer values, or raise max_file_mb.",
		}
	}
	p, err := createPart(l.filing, l.store, l.staging.at(stagedName(len(l.parts))), api.File{Path: l.partPath(partition), Role: dataRole})
	if err != nil {
		return nil, err
	}
	l.parts = append(l.parts, p)
	p.rows, err = l.target.format.NewWriter(p, l.schema, buffer)
	return p, err
}

func (l *load) Reject(ctx context.Context, lines []byte, rows int) (err error) {
	defer context.AfterFunc(ctx, l.stopFiling)()
	if l.rejected == nil {
		file := api.File{Path: l.target.rejectedName(l.commit), Role: rejectedRole}
		if l.rejected, err = createPart(l.filing, l.store, l.staging.at("rejected.staged"), file); err != nil {
			return err
		}
	}
	l.rejected.Rows += int64(rows)
	_, err = l.rejected.Write(lines)
	return err
}

func (l *load) Stage(ctx context.Context) (connector.Staged, error) {
	defer context.AfterFunc(ctx, l.stopFiling)()
	if err := l.endFiles(ctx); err != nil {
		return connector.Staged{}, l.explain(ctx, err)
	}
	count, err := l.readBack(ctx)
	if err != nil {
		return connector.Staged{}, l.explain(ctx, err)
	}
	staged := connector.Staged{ReadBack: &count}
	for _, file := range l.files() {
		file.Path = l.target.at(file.Path)
		staged.Files = append(staged.Files, file)
	}
	manifest := l.target.manifestName()
	if l.keepsHistory() {
		manifest = l.target.historyName(l.commit)
	}
	if len(l.parts) > 0 {
		staged.Files = append(staged.Files, api.File{Path: l.target.at(manifest), Role: manifestRole})
	}
	l.staged = true
	return staged, nil
}

// keepsHistory reports whether the commit gets a manifest of its own beside the latest one.
// One without files gets none, or a quiet delta would fill the folder.
func (l *load) keepsHistory() bool {
	return len(l.parts) > 0 && (l.writer.PipelineID != "" || l.target.write == connector.Append)
}

func (l *load) endFiles(ctx context.Context) error {
	if err := l.router.close(ctx); err != nil {
		return err
	}
	if len(l.parts) == 0 && l.needsFile {
		empty, err := l.newPart(l.router.partitioner.nullFolder(), writeBuffer)
		if err != nil {
			return err
		}
		if err := empty.close(); err != nil {
			return err
		}
	}
	if l.rejected == nil {
		return nil
	}
	if err := l.rejected.close(); err != nil {
		return err
	}
	name := l.staging.at(stagedName(len(l.parts)))
	err := l.store.Move(ctx, l.rejected.name, name)
	l.rejected.name, l.parts = name, append(l.parts, l.rejected)
	return err
}

func (l *load) files() []api.File {
	files := make([]api.File, len(l.parts))
	for i, p := range l.parts {
		files[i] = p.File
	}
	return files
}

// abandon closes the files that are still open.
func (l *load) abandon() {
	l.stopFiling()
	for _, p := range append(append(l.spills, l.parts...), l.rejected) {
		if p != nil && p.out != nil {
			_ = p.out.Close() // The file is about to be deleted.
			p.out = nil
		}
	}
}

func (l *load) Screen(b *batch.Batch) []batch.Fault { return l.target.format.Misfits(b) }
