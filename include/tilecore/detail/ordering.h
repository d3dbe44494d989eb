/* Flags between harts. Each has one writer, so cores without atomics need only these. */
#ifndef TILECORE_DETAIL_ORDERING_H
#define TILECORE_DETAIL_ORDERING_H

#define TC_PUBLISH(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define TC_OBSERVE(place)        __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

#endif
