package xmla

import (
	"regexp"
	"strings"
)

const providerCatalog = "$INFOCUBE"

// objectName is CATALOG/CUBE, or the cube alone where BW's naming makes it unique.
func objectName(catalog, cube string) string {
	if catalog == providerCatalog || strings.HasPrefix(cube, catalog+"/") {
		return cube
	}
	return catalog + "/" + cube
}

func bracketed(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }

var segment = regexp.MustCompile(`(&?)\[((?:[^\]]|\]\])*)\]`)

// segments splits a unique name. Of one that ends in keys, as in [City].&[Bonn]&[NW], it returns only those.
func segments(uniqueName string) []string {
	var names, keys []string
	for _, found := range segment.FindAllStringSubmatch(uniqueName, -1) {
		name := strings.ReplaceAll(found[2], "]]", "]")
		if names = append(names, name); found[1] != "" {
			keys = append(keys, name)
		}
	}
	switch {
	case names == nil:
		return []string{uniqueName}
	case keys != nil && strings.HasSuffix(uniqueName, "]"):
		return keys
	}
	return names
}

func lastSegment(uniqueName string) string {
	parts := segments(uniqueName)
	return parts[len(parts)-1]
}

var pathEscaper = strings.NewReplacer(`\`, `\\`, `/`, `\/`)

// memberKey tells a member from all others of its level, which its caption does not.
func memberKey(hierarchy, uniqueName string) string {
	parts := segments(strings.TrimPrefix(uniqueName, hierarchy+"."))
	if len(parts) > 1 {
		for i := range parts {
			parts[i] = pathEscaper.Replace(parts[i])
		}
	}
	return strings.Join(parts, "/")
}
