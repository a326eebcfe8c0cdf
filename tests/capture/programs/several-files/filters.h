#pragma once

void brighten(unsigned char* rgba, int pixels, int amount);
void to_grey(const unsigned char* rgba, unsigned char* grey, int pixels);
