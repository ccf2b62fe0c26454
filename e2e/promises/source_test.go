package promises

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/internal/sourcetest"
)

// addSource adds the exported Go names, the error codes and the RPC methods.
func (s surface) addSource(t *testing.T, root string) {
	for _, p := range sourcetest.Load(t, root) {
		s.addRPCMethods(p)
		if p.Types.Name() == "main" || slices.Contains(strings.Split(p.Folder, "/"), "internal") {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if declared := p.Types.Scope().Lookup(name); declared.Exported() {
				s.addGoName("go "+strings.TrimPrefix(p.Types.Path(), "github.com/webhelm/")+"."+name, declared)
			}
		}
	}
}

func (s surface) addGoName(subject string, declared types.Object) {
	s.add("%s", subject)
	switch declared := declared.(type) {
	case *types.Const:
		s.add("%s: const %s = %s", subject, typeText(declared.Type()), declared.Val().ExactString())
		if typeText(declared.Type()) == "fault.Code" {
			s.add("error %s", constant.StringVal(declared.Val()))
		}
	case *types.Var:
		s.add("%s: var %s", subject, typeText(declared.Type()))
	case *types.Func:
		s.add("%s: %s", subject, typeText(declared.Type()))
	case *types.TypeName:
		s.addGoType(subject, declared.Type())
	}
}

func (s surface) addGoType(subject string, named types.Type) {
	switch shape := named.Underlying().(type) {
	case *types.Struct:
		for i := range shape.NumFields() {
			if field := shape.Field(i); field.Exported() {
				s.add("%s: field %s %s", subject, field.Name(), typeText(field.Type()))
			}
			if key := jsonKey(shape, i); key != "" && shape.Field(i).Exported() {
				s.add("%s: field %s is the key %s", subject, shape.Field(i).Name(), key)
			}
		}
	case *types.Interface:
		for method := range shape.Methods() {
			s.add("%s%s%s", subject, requires, method.Name())
		}
	default:
		s.add("%s: type %s", subject, typeText(shape))
	}
	for receiver, kind := range map[string]types.Type{"method": named, "pointer method": types.NewPointer(named)} {
		for method := range types.NewMethodSet(kind).Methods() {
			if method.Obj().Exported() {
				s.add("%s: %s %s %s", subject, receiver, method.Obj().Name(), typeText(method.Type()))
			}
		}
	}
}

// typeText leaves out the names of a function's parameters and results, on which no caller depends.
func typeText(kind types.Type) string {
	if signature, ok := kind.(*types.Signature); ok {
		kind = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(kind, (*types.Package).Name)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var all []*types.Var
	for variable := range tuple.Variables() {
		all = append(all, types.NewParam(0, nil, "", variable.Type()))
	}
	return types.NewTuple(all...)
}

func jsonKey(shape *types.Struct, field int) string {
	key, _, _ := strings.Cut(reflect.StructTag(shape.Tag(field)).Get("json"), ",")
	return key
}

// addRPCMethods reads each map entry of the form "name": adapter(…, serve) whose value is an rpc.Handler.
func (s surface) addRPCMethods(p sourcetest.Package) {
	for _, file := range p.Files {
		for node := range ast.Preorder(file) {
			entry, ok := node.(*ast.KeyValueExpr)
			if !ok || p.Info.Types[entry.Key].Value == nil || typeText(p.Info.TypeOf(entry.Value)) != "rpc.Handler" {
				continue
			}
			subject := "rpc " + constant.StringVal(p.Info.Types[entry.Key].Value)
			s.add("%s", subject)
			adapter, ok := entry.Value.(*ast.CallExpr)
			if !ok {
				continue
			}
			serve, ok := p.Info.TypeOf(adapter.Args[len(adapter.Args)-1]).(*types.Signature)
			if ok && serve.Params().Len() == 2 && serve.Results().Len() == 2 {
				s.addKeys(subject+": params", serve.Params().At(1).Type(), nil)
				s.addKeys(subject+": result", serve.Results().At(0).Type(), nil)
			}
		}
	}
}

// addKeys adds the keys that encoding/json gives a type. outer stops it in a type that holds itself.
func (s surface) addKeys(path string, kind types.Type, outer []types.Type) {
	if slices.Contains(outer, kind) || types.NewMethodSet(kind).Lookup(nil, "MarshalJSON") != nil {
		return
	}
	outer = append(outer, kind)
	switch shape := kind.Underlying().(type) {
	case *types.Pointer:
		s.addKeys(path, shape.Elem(), outer)
	case *types.Slice:
		s.addKeys(path+"[]", shape.Elem(), outer)
	case *types.Map:
		s.addKeys(path+".*", shape.Elem(), outer)
	case *types.Struct:
		for i := range shape.NumFields() {
			field := shape.Field(i)
			key := jsonKey(shape, i)
			if field.Embedded() && key == "" {
				s.addKeys(path, field.Type(), outer)
			} else if field.Exported() && key != "-" {
				inner := path + "." + cmp.Or(key, field.Name())
				s.add("%s", inner)
				s.addKeys(inner, field.Type(), outer)
			}
		}
	}
}
