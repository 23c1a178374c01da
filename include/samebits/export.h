#pragma once

/* Marks the public interface. The libraries hide every other symbol. */
#if defined(_WIN32) && defined(SAMEBITS_BUILDING)
#define SAMEBITS_API __declspec(dllexport)
#elif defined(_WIN32)
#define SAMEBITS_API
#else
#define SAMEBITS_API __attribute__((visibility("default")))
#endif
