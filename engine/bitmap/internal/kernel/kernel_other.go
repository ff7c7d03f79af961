package kernel

func accelerated() []kernelSet { return nil }
