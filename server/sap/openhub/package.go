package openhub

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/columns"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	readModule = "RSB_API_OHS_DEST_READ_DATA_RAW"
	utf16LE    = "4103"
	// maxPackageBytes bounds the memory of one package, which arrives as a whole.
	maxPackageBytes = 160 << 20
	// recordPosition is that of RECORD, after the request and the package.
	recordPosition = 2
)

// Package is the rows of one data package, as the Open Hub API sends them.
type Package struct {
	// Of is the number of packages in the request.
	Of      int
	layout  *layout
	records []record
}

type record struct {
	number int
	data   []byte
}

// Size returns the bytes that the package takes in memory.
func (p *Package) Size() int {
	if len(p.records) == 0 {
		return 0
	}
	return len(p.records) * len(p.records[0].data)
}

// Rows yields each record's cells, in the order in which BW wrote them.
func (p *Package) Rows(_ context.Context, yield rfc.RowFunc) (err error) {
	var cells [][]byte
	for _, r := range p.records {
		if cells == nil {
			cells = make([][]byte, len(p.layout.fields))
		}
		for i := range cells {
			if cells[i], err = p.layout.cell(cells[i][:0], r.data, i); err != nil {
				return err
			}
		}
		if err := yield(cells); err != nil {
			return err
		}
	}
	return nil
}

// ReadPackage reads a package, counted from 1, of a destination with a technical key. It waits for a lock to go.
func (s *Service) ReadPackage(ctx context.Context, d *Destination, request Request, number int, lockWait time.Duration) (*Package, error) {
	function, err := s.client.Function(ctx, readModule)
	if err != nil {
		return nil, err
	}
	data, described := function.Parameter("RESULTDATA"), function.Parameter("DATALAYOUT")
	if data == nil || described == nil || data.Type.Row == nil || described.Type.Row == nil || data.Type.Row.FieldIndex("DATA") < 0 {
		return nil, mismatch("%s has no table RESULTDATA with DATA, or no table DATALAYOUT", readModule)
	}
	var reply answer
	err = outwaitLock(ctx, request.ID, lockWait, func() (err error) {
		reply = answer{dataAt: data.Type.Row.FieldIndex("DATA")}
		reply.output, err = s.client.Call(ctx, &rfc.Request{
			Function: function, ReadOnly: true, Streams: map[string]rfc.RowFunc{data.Name: reply.addLine},
			Input: abap.Struct{
				"OHDEST": abap.Scalar(d.Name), "REQUESTID": abap.Scalar(request.ID), "PACKETID": abap.Scalar(strconv.Itoa(number)), "ENCODING": abap.Scalar(utf16LE),
			},
		})
		if err = cmp.Or(err, rfc.CheckReturn(function, reply.output)); err == nil && reply.number("NUMB_OF_PACKETS") == 0 && request.Rows > 0 {
			return ErrNoPackage
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return reply.unpack(d.Table.Type, described.Type.Row)
}

// answer is a reply of the reading module, with its lines joined.
type answer struct {
	output abap.Struct
	dataAt int
	data   []byte
	lines  int
}

func (a *answer) addLine(cells [][]byte) (err error) {
	if len(a.data) > maxPackageBytes {
		return &connector.Error{
			Origin: connector.InSettings, Err: connector.Invalid("a package is larger than %d MB", maxPackageBytes>>20),
			Advice: "Lower the package size of the DTP, or read with the table reader, which takes a package in pages.",
		}
	}
	a.lines++
	if a.data, err = hex.AppendDecode(a.data, cells[a.dataAt]); err != nil {
		return mismatch("%s sends lines that are not bytes", readModule)
	}
	return nil
}

func (a *answer) number(name string) int {
	n, _ := strconv.Atoi(a.output.Text(name)) // The transport has checked it, and a missing one is refused below.
	return n
}

func (a *answer) unpack(table, layoutRow *abap.Type) (p *Package, err error) {
	p = &Package{Of: a.number("NUMB_OF_PACKETS")}
	if a.lines == 0 {
		return p, nil
	}
	if p.layout, err = layoutOf(table, layoutRow, a.output.Rows("DATALAYOUT")); err != nil {
		return nil, err
	}
	perRecord, lineSize := a.number("LINES_PER_RECORD"), len(a.data)/a.lines
	if perRecord < 1 || a.lines%perRecord != 0 || len(a.data)%a.lines != 0 || perRecord*lineSize < p.layout.size() {
		return nil, mismatch("%d lines at %d to a record do not hold records of %d bytes", a.lines, perRecord, p.layout.size())
	}
	var cell []byte
	for data := range slices.Chunk(a.data, perRecord*lineSize) {
		if cell, err = p.layout.cell(cell[:0], data, recordPosition); err != nil {
			return nil, err
		}
		number, err := strconv.Atoi(string(columns.Trim(cell)))
		if err != nil {
			return nil, mismatch("the records of a package are not text in UTF-16")
		}
		p.records = append(p.records, record{number, data})
	}
	slices.SortFunc(p.records, func(a, b record) int { return cmp.Compare(a.number, b.number) })
	return p, nil
}
