#pragma once

#include <glad/gl.h>

#include <initializer_list>
#include <string>
#include <utility>

namespace gridscope::render {

/// An OpenGL name that is made and deleted by the pair of calls that glad has loaded.
template <auto& Generate, auto& Delete> class GlName {
public:
    GlName() { Generate(1, &name_); }
    GlName(const GlName&) = delete;
    GlName& operator=(const GlName&) = delete;
    ~GlName() { Delete(1, &name_); }

    GLuint name() const { return name_; }

private:
    GLuint name_ = 0;
};

using GlBuffer = GlName<glGenBuffers, glDeleteBuffers>;
using GlFramebuffer = GlName<glGenFramebuffers, glDeleteFramebuffers>;
using GlVertexArray = GlName<glGenVertexArrays, glDeleteVertexArrays>;

struct TexelFormat {
    GLint stored = GL_RGBA8;
    GLenum channels = GL_RGBA;
    GLenum type = GL_UNSIGNED_BYTE;
};

/// A 2D texture with no filtering.
class GlTexture {
public:
    /// Throws an Error if OpenGL cannot hold it.
    GlTexture(TexelFormat format, int width, int height);

    GLuint name() const { return name_.name(); }
    int width() const { return width_; }
    int height() const { return height_; }
    void bind(int unit) const;
    void write(int x, int y, int width, int height, const void* texels) const;
    /// Later drawing goes to the whole of this texture, through `framebuffer`.
    void draw_into(const GlFramebuffer& framebuffer) const;

private:
    GlName<glGenTextures, glDeleteTextures> name_;
    TexelFormat format_;
    int width_;
    int height_;
};

class GlProgram {
public:
    /// Each stage is `defines` followed by its files from shaders/.
    GlProgram(const char* vertex_file, std::initializer_list<const char*> fragment_files,
              const std::string& defines = {});
    GlProgram(const GlProgram&) = delete;
    GlProgram& operator=(const GlProgram&) = delete;
    ~GlProgram() { glDeleteProgram(name_); }

    void use() const { glUseProgram(name_); }
    GLint operator[](const char* uniform) const { return glGetUniformLocation(name_, uniform); }

private:
    GLuint name_;
};

} // namespace gridscope::render
