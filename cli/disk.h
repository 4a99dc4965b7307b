// Waiting until the disk holds what was written, so that a power cut cannot lose it.
#pragma once

// These give 0 or a value of errno. A file system that cannot flush at all is no error.
int disk_flush_file(int descriptor);
int disk_flush_folder(const char *folder); // its names, such as one that rename() has changed

// From now on, any thread calls this function before it waits for the disk. Call before threads
// start.
void disk_announce_waits(void (*announce)(void));
