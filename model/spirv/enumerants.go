package spirv

// The enumerants that the code refers to.
const (
	capShader                        = 1
	capLinkage                       = 5
	capFloat16                       = 9
	capInt16                         = 22
	capInt8                          = 39
	capVariablePointersStorageBuffer = 4441
	capVariablePointers              = 4442
	capBindlessTexture               = 5390

	addressingLogical    = 0
	addressingPhysical32 = 1
	addressingPhysical64 = 2

	storageUniformConstant = 0
	storageInput           = 1
	storageUniform         = 2
	storageOutput          = 3
	storageWorkgroup       = 4
	storageCrossWorkgroup  = 5
	storagePrivate         = 6
	storageFunction        = 7
	storagePushConstant    = 9
	storageBuffer          = 12
	storagePhysicalBuffer  = 5349

	decorationSpecID         = 1
	decorationBlock          = 2
	decorationBufferBlock    = 3
	decorationRowMajor       = 4
	decorationArrayStride    = 6
	decorationMatrixStride   = 7
	decorationBuiltIn        = 11
	decorationAliased        = 20
	decorationVolatile       = 21
	decorationNonWritable    = 24
	decorationLocation       = 30
	decorationComponent      = 31
	decorationIndex          = 32
	decorationBinding        = 33
	decorationSet            = 34
	decorationOffset         = 35
	decorationLinkage        = 41
	decorationNoSignedWrap   = 4469
	decorationNoUnsignedWrap = 4470
	decorationNonUniform     = 5300
	decorationAliasedPointer = 5356

	modeLocalSize            = 17
	modeLocalSizeID          = 38
	modeMaximallyReconverges = 6023

	scopeWorkgroup  = 2
	scopeSubgroup   = 3
	scopeInvocation = 4

	orderAcquire   = 0x02 | 0x08 | 0x10 // the memory semantics that acquire
	orderRelease   = 0x04 | 0x08 | 0x10
	orderWorkgroup = 0x100 | 0x1000       // and outputs
	orderDevice    = 0x40 | 0x200 | 0x400 // buffers and counters
	orderImage     = 0x800

	groupInclusive = 1
	groupExclusive = 2
	groupClustered = 3

	accessOrdered = 0x1 | 0x8 | 0x10 // Volatile, MakePointerAvailable, MakePointerVisible

	encodingBFloat16 = 0
	encodingE4M3     = 4214
	encodingE5M2     = 4215
)
