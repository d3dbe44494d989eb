#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

tc_status file_with(const char *path, tc_status reader(file *from, void *result), void *result)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: %s", path, strerror(errno));
    off_t bytes = lseek(descriptor, 0, SEEK_END);
    tc_status status = bytes < 0 || lseek(descriptor, 0, SEEK_SET) != 0
                           ? tc_fail(TC_ERROR_ARGUMENT, "%s: is not a regular file", path)
                           : reader(&(file){path, descriptor, (uint64_t)bytes, 0}, result);
    close(descriptor);
    return status;
}

tc_status file_read(file *from, void *to, size_t bytes)
{
    for (size_t done = 0; done < bytes;) { /* Linux reads at most 2 GiB at a time. */
        ssize_t more = read(from->descriptor, (char *)to + done, bytes - done);
        if (more <= 0)
            return tc_fail(TC_ERROR_ARGUMENT, "%s: the file ends too soon", from->path);
        done += (size_t)more;
    }
    from->position += bytes;
    return TC_OK;
}

tc_status file_skip(file *from, size_t bytes)
{
    from->position += bytes; /* Semihosting seeks only from the start. */
    if (lseek(from->descriptor, (off_t)from->position, SEEK_SET) < 0)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: the file ends too soon", from->path);
    return TC_OK;
}
