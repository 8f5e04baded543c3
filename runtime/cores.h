/*
 * cores.h - how many cores this process can keep busy.
 */
#ifndef BOP_CORES_H
#define BOP_CORES_H

/* The smaller of the affinity mask and the cgroup's CPU quota; at least 1. May change errno. */
unsigned cores_usable(void);

/*
 * The tightest CPU quota on a cgroup or its ancestors, to the nearest whole core, or UINT_MAX
 * if there is none. `membership` is a file like /proc/self/cgroup, `mount` like /sys/fs/cgroup.
 */
unsigned cores_in_quota(const char *membership, const char *mount);

#endif
