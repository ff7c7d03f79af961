// Command asmgen writes the kernel package's amd64 assembly. Run it through go generate.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const blockBytes = 8192

func main() {
	build.ConstraintExpr("!purego")
	for _, set := range []vectorSet{newAVX2(), avx512{}} {
		for _, op := range []string{"And", "Or", "Xor", "AndNot"} {
			fold(set, op)
		}
		overlap(set)
		count(set)
	}
	scatter("scatterBMI2", build.ORB)
	scatter("flipBMI2", build.XORB)
	intersect()
	offsets()
	build.Generate()
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8, offset int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

func pointer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func slice(name string) (base, length reg.Register) {
	return build.Load(build.Param(name).Base(), build.GP64()), build.Load(build.Param(name).Len(), build.GP64())
}

func zeroed() reg.GPVirtual {
	r := build.GP64()
	build.XORL(r.As32(), r.As32())
	return r
}

func function(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}
