package service

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
)

// eachSetting gives one setting below v after the other a value, and names it as the file does.
// What is inside a list counts as the list.
func eachSetting(v reflect.Value, path string, visit func(path string)) {
	defer v.SetZero()
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			eachSetting(value, strings.TrimPrefix(path+"."+name, "."), visit)
		}
		return
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		eachSetting(v.Elem(), path, visit)
		return
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		eachSetting(v.Index(0), path, func(string) { visit(path) })
		return
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		eachSetting(value, path+".KEY", func(path string) {
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(reflect.ValueOf("KEY"), value)
			visit(path)
		})
		return
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(4711)
	default:
		v.SetString("a > 4711")
	}
	visit(path)
}

func requireEachDifference[Spec api.PipelineSpec | api.ConnectionSpec](t *testing.T) {
	t.Helper()
	var none, spec Spec
	eachSetting(reflect.ValueOf(&spec).Elem(), "", func(path string) {
		set, unset := differences(none, spec), differences(spec, none)
		require.Len(t, set, 1, path)
		require.Equal(t, path, set[0].Field)
		require.Regexp(t, `a > 4711|^4711$|:4711|true`, set[0].After, path)
		require.Equal(t, []api.Difference{{Field: path, Before: set[0].After}}, unset)
	})
}

func TestEverySettingShowsAsADifference(t *testing.T) {
	t.Parallel()
	requireEachDifference[api.PipelineSpec](t)
	requireEachDifference[api.ConnectionSpec](t)

	initial := api.PipelineSpec{To: api.To{Mapping: api.Mapping{"STATUS": {}}}}
	require.Equal(t, []api.Difference{{Field: "to.mapping.STATUS", After: "{}"}}, differences(api.PipelineSpec{}, initial))
}
