#include "textflag.h"

// SPREAD fills a register with the byte in AX.
#define SPREAD(register) \
	IMULL  $0x01010101, AX; \
	MOVQ   AX, register;    \
	PSHUFD $0, register, register

// func mark(marks, text []byte, first, second, third byte)
TEXT ·mark(SB), NOSPLIT, $0-51
	MOVQ    marks_base+0(FP), DI
	MOVQ    text_base+24(FP), SI
	MOVQ    text_len+32(FP), CX
	MOVBLZX first+48(FP), AX
	SPREAD(X0)
	MOVBLZX second+49(FP), AX
	SPREAD(X1)
	MOVBLZX third+50(FP), AX
	SPREAD(X2)
	SHRQ    $4, CX
	JZ      done

sixteen:
	MOVOU    (SI), X3
	MOVO     X3, X4
	MOVO     X3, X5
	PCMPEQB  X0, X3
	PCMPEQB  X1, X4
	PCMPEQB  X2, X5
	POR      X4, X3
	POR      X5, X3
	PMOVMSKB X3, AX
	MOVW     AX, (DI)
	ADDQ     $16, SI
	ADDQ     $2, DI
	DECQ     CX
	JNZ      sixteen

done:
	RET
