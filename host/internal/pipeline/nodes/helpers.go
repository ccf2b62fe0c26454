package nodes

func helperNodes() []*Node { return nil }
