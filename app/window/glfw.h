#pragma once

// glad must come first, or GLFW includes the system's OpenGL header.
#include <glad/gl.h>

#include <GLFW/glfw3.h>
