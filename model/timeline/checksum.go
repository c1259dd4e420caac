package timeline

import "hash/crc32"

// A Checksum tells the contents of one file from those of another.
type Checksum struct {
	Size int64
	CRC  uint32
}

// ChecksumOf returns the checksum of data.
func ChecksumOf(data []byte) Checksum { return Checksum{int64(len(data)), crc32.ChecksumIEEE(data)} }
