LIBRARIES += zlib
