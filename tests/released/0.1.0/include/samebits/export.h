#pragma once

/* Marks the public interface. The libraries hide every other symbol. */
#define SAMEBITS_API __attribute__((visibility("default")))
