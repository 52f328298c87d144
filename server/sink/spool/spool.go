// Package spool keeps a load on disk from before its first record is published until after its last.
//
// A file is a header, blocks of data, one last block with a summary, and that block's offset. A block
// is its length, its CRC-32C and its bytes. Numbers are little-endian.
package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spile-hq/spile/server/connector"
)

// header ends in the version of the format, which covers what its users put into the blocks.
const header = "Spile spool 1\n"

const (
	// Start is the offset of the first block.
	Start     = int64(len(header))
	frameSize = 8
	tailSize  = 8
)

// ErrDamaged means that a file is not what was written.
var ErrDamaged = errors.New("the spool file is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// File is a spool. One goroutine may append to it, and then any number may read.
type File struct {
	file *os.File
	// end is where the blocks of data end.
	end int64
}

// Create starts a file that only this user can read, with its folder.
func Create(path string) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteString(header); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(path))
	}
	return &File{file: file, end: Start}, nil
}

// Append adds a block.
func (f *File) Append(data []byte) error {
	if err := f.write(data); err != nil {
		return err
	}
	f.end += frameSize + int64(len(data))
	return nil
}

func (f *File) write(data []byte) error {
	frame := binary.LittleEndian.AppendUint32(make([]byte, 0, frameSize), uint32(len(data)))
	if _, err := f.file.Write(binary.LittleEndian.AppendUint32(frame, crc32.Checksum(data, castagnoli))); err != nil {
		return err
	}
	_, err := f.file.Write(data)
	return err
}

// Seal ends the file with a summary, and makes it survive a power cut.
func (f *File) Seal(summary []byte) error {
	if err := f.write(summary); err != nil {
		return err
	}
	if _, err := f.file.Write(binary.LittleEndian.AppendUint64(nil, uint64(f.end))); err != nil {
		return err
	}
	return errors.Join(f.file.Sync(), connector.SyncStateFolder(filepath.Dir(f.file.Name())))
}

// Open returns a sealed file with its summary.
func Open(path string) (*File, []byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	f := &File{file: file}
	summary, err := f.readSummary()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return f, summary, nil
}

func (f *File) readSummary() ([]byte, error) {
	info, err := f.file.Stat()
	if err != nil {
		return nil, err
	}
	start, tail, tailAt := make([]byte, Start), make([]byte, tailSize), info.Size()-tailSize
	if err := errors.Join(f.readAt(start, 0), f.readAt(tail, max(tailAt, 0))); err != nil {
		return nil, err
	}
	if string(start) != header {
		return nil, fmt.Errorf("%w, or from another version of Spile: it starts with %q", ErrDamaged, start)
	}
	f.end = int64(binary.LittleEndian.Uint64(tail))
	summary, next, err := f.read(nil, f.end, tailAt)
	if err == nil && next != tailAt {
		return nil, ErrDamaged
	}
	return summary, err
}

// End returns the offset after the last block of data.
func (f *File) End() int64 { return f.end }

// Block reads the block at an offset into a buffer, and returns it with the offset of the next.
// At [File.End] it returns [io.EOF].
func (f *File) Block(buffer []byte, offset int64) (data []byte, next int64, err error) {
	if offset == f.end {
		return nil, offset, io.EOF
	}
	return f.read(buffer, offset, f.end)
}

func (f *File) read(buffer []byte, offset, limit int64) ([]byte, int64, error) {
	if offset < Start || offset > limit {
		return nil, 0, ErrDamaged
	}
	var frame [frameSize]byte
	if err := f.readAt(frame[:], offset); err != nil {
		return nil, 0, err
	}
	size := int(binary.LittleEndian.Uint32(frame[:]))
	next := offset + frameSize + int64(size)
	// No block is empty, and a stretch of zeros would pass as one.
	if size == 0 || next > limit {
		return nil, 0, ErrDamaged
	}
	data := slices.Grow(buffer[:0], size)[:size]
	if err := f.readAt(data, offset+frameSize); err != nil {
		return nil, 0, err
	}
	if crc32.Checksum(data, castagnoli) != binary.LittleEndian.Uint32(frame[4:]) {
		return nil, 0, fmt.Errorf("%w at byte %d", ErrDamaged, offset)
	}
	return data, next, nil
}

func (f *File) readAt(data []byte, offset int64) error {
	_, err := f.file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: it is cut short", ErrDamaged)
	}
	return err
}

// Close leaves the file on disk.
func (f *File) Close() error { return f.file.Close() }

// Remove closes and deletes the file.
func (f *File) Remove() error {
	err := os.Remove(f.file.Name())
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, f.file.Close())
}
