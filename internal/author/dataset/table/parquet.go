package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
)

func brokenParquet(cause any) error {
	return fmt.Errorf("it cannot be read as Parquet: %v\nif the file was cut short, download it again", cause)
}

// readParquet holds one page of each column in memory.
func (f *File) readParquet(emit func(Row) bool) error {
	var file *parquet.File
	err := guarded(func() error {
		info, err := f.file.Stat()
		if err == nil {
			file, err = parquet.OpenFile(f.file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		}
		return err
	})
	if err != nil {
		return err
	}
	var stated, rows, unpacked int64
	for _, group := range file.Metadata().RowGroups {
		rows += group.NumRows
		for _, column := range group.Columns {
			stated += column.MetaData.TotalUncompressedSize
		}
	}
	switch {
	case rows > MaxRows:
		return ErrTooManyRows
	case stated > MaxBytes:
		return errTooLarge
	}
	features, _ := file.Lookup("huggingface")
	p := parquetReader{schema: file.Schema(), classNames: map[string][]gjson.Result{}}
	for name, feature := range gjson.Get(features, "info.features").Map() {
		p.classNames[name] = feature.Get("names").Array()
	}
	line := 0
	for _, group := range file.RowGroups() {
		for values, err := range rowsOf(group) {
			var row Row
			// A dictionary lets a small file repeat a long text in every row.
			size := sizeOf(values)
			unpacked += size
			switch {
			case err != nil:
				return err
			case unpacked > MaxBytes:
				return errTooLarge
			case size > maxRowBytes:
				return fmt.Errorf("row %d is larger than the limit of 8 MiB", line+1)
			}
			if err := guarded(func() (err error) { row, err = p.row(values); return err }); err != nil {
				return err
			}
			line++
			if !emit(Row{Line: line, Cells: row.Cells, Keys: row.Keys, Values: row.Values}) {
				return nil
			}
		}
	}
	return nil
}

// guarded names the library's errors, and its panics, which some broken files cause.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = brokenParquet(cause)
		}
	}()
	if err := read(); err != nil {
		return brokenParquet(err)
	}
	return nil
}

func rowsOf(group parquet.RowGroup) func(yield func(parquet.Row, error) bool) {
	return func(yield func(parquet.Row, error) bool) {
		var rows parquet.Rows
		if err := guarded(func() error { rows = group.Rows(); return nil }); err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		buffer := make([]parquet.Row, 1)
		for range group.NumRows() {
			err := guarded(func() error {
				if n, err := rows.ReadRows(buffer); n == 0 || err != nil && !errors.Is(err, io.EOF) {
					return cmp.Or(err, io.ErrNoProgress)
				}
				return nil
			})
			if !yield(buffer[0], err) || err != nil {
				return
			}
		}
	}
}

func sizeOf(values parquet.Row) (size int64) {
	for _, value := range values {
		size++
		if value.Kind() == parquet.ByteArray {
			size += int64(len(value.ByteArray()))
		}
	}
	return size
}

type parquetReader struct {
	schema *parquet.Schema
	// classNames are what the numbers of a column stand for, as Hugging Face notes them in its files.
	classNames map[string][]gjson.Result
}

func (p parquetReader) row(values parquet.Row) (row Row, err error) {
	cells := map[string]any{}
	if err := p.schema.Reconstruct(&cells, values); err != nil {
		return row, err
	}
	for _, field := range p.schema.Fields() {
		cell := asJSON(field, cells[field.Name()])
		if names, number := p.classNames[field.Name()], reflect.ValueOf(cell); len(names) > 0 && number.CanInt() {
			cell = nil
			if number.Int() >= 0 && number.Int() < int64(len(names)) { // -1 is a label that is withheld
				cell = names[number.Int()].String()
			}
		}
		row.Add(field.Name(), jsonval.Of(cell))
	}
	return row, nil
}

// asJSON gives dates, decimals and the like their meaning. They are stored as plain integers.
func asJSON(node parquet.Node, value any) any {
	switch value := value.(type) {
	case []any:
		for !node.Leaf() && !node.Repeated() { // a list's items lie one or two groups down
			node = node.Fields()[0]
		}
		if !node.Leaf() && len(node.Fields()) == 1 && (node.Fields()[0].Name() == "element" || node.Fields()[0].Name() == "item") {
			node = node.Fields()[0]
		}
		for i, item := range value {
			value[i] = asJSON(node, item)
		}
		return value
	case map[string]any:
		for name, member := range value {
			inner := node
			for _, field := range node.Fields() {
				if field.Name() == name {
					inner = field
				} else if field.Repeated() && field.Name() == "key_value" {
					inner = field.Fields()[len(field.Fields())-1]
				}
			}
			value[name] = asJSON(inner, member)
		}
		return value
	case float32, float64:
		if number := reflect.ValueOf(value).Float(); math.IsNaN(number) || math.IsInf(number, 0) {
			return nil
		}
	case deprecated.Int96:
		const julianEpoch = 2440588
		return time.Unix((int64(value[2])-julianEpoch)*86400, int64(value[1])<<32|int64(value[0])).UTC().Format(timeLayout)
	}
	if value == nil || !node.Leaf() {
		return value
	}
	if node.Type().Kind() == parquet.FixedLenByteArray && node.Type().Length() == 2 && reflect.TypeOf(value).Kind() != reflect.Pointer {
		return nil // a 16-bit float, whose bytes may pass for text
	}
	return meaningOf(node.Type().LogicalType(), value)
}

const timeLayout = "2006-01-02 15:04:05.999999999"

func meaningOf(logical *format.LogicalType, value any) any {
	stored := reflect.ValueOf(value)
	var number big.Int
	var raw []byte
	switch {
	case stored.CanInt():
		number.SetInt64(stored.Int())
	case stored.Kind() == reflect.String:
		raw = []byte(stored.String())
	case stored.Kind() == reflect.Slice:
		raw = stored.Bytes()
	default:
		return value
	}
	if logical == nil {
		logical = &format.LogicalType{}
	}
	switch meaning := logical.Value.(type) {
	case *format.DecimalType:
		if len(raw) > 0 && number.SetBytes(raw).Bit(8*len(raw)-1) == 1 {
			number.Sub(&number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		scale := min(max(meaning.Scale, 0), 100)
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
		return jsonval.Value(new(big.Rat).SetFrac(&number, unit).FloatString(int(scale)))
	case *format.DateType:
		return time.Unix(number.Int64()*86400, 0).UTC().Format(time.DateOnly)
	case *format.TimestampType:
		return timeAt(number.Int64(), meaning.Unit).Format(timeLayout)
	case *format.TimeType:
		return timeAt(number.Int64(), meaning.Unit).Format(timeLayout[len("2006-01-02 "):])
	case *format.IntType:
		if !meaning.IsSigned && number.Sign() < 0 {
			return number.Add(&number, new(big.Int).Lsh(big.NewInt(1), uint(meaning.BitWidth)))
		}
	}
	switch {
	case stored.CanInt():
		return value
	case utf8.Valid(raw):
		return string(raw)
	default: // such as an image, which has no place in a question's text
		return nil
	}
}

func timeAt(count int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(count).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(count).UTC()
	default:
		return time.Unix(0, count).UTC()
	}
}
