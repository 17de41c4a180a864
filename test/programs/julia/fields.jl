# What Julia's fork has beyond libuv, and Julia's own tests of input and output do not reach.
using Sockets

@testset "children are switched too" begin
    code = raw"run(`cat /proc/$(getpid())/maps`)"
    write(joinpath(ENV["MAPS_FOLDER"], "child.maps"), read(`$(Base.julia_cmd()) -e $code`))
    write(joinpath(ENV["MAPS_FOLDER"], "parent.maps"), read(`cat /proc/$(getpid())/maps`))
    @test ccall(:uv_version, Cuint, ()) >> 16 == 2
end

@testset "a child gets the processors that are named, and the parent keeps its own" begin
    allowed(status) = match(r"Cpus_allowed_list:\s*(\S+)", status)[1]
    own = allowed(read("/proc/thread-self/status", String))
    cpu = parse(Int, match(r"\d+", own).match)
    @test allowed(read(setcpuaffinity(`cat /proc/self/status`, [cpu + 1]), String)) == "$cpu"
    @test allowed(read("/proc/thread-self/status", String)) == own
    @test_throws Base.IOError run(setcpuaffinity(`true`, [1024]))
end

@testset "a user has a full name" begin
    entry = split(readchomp(`getent passwd $(Libc.geteuid())`), ':')
    @test Libc.getpwuid(Libc.geteuid(), true).gecos == entry[5]
end

@testset "a request knows its loop" begin
    request = zeros(UInt8, Base._sizeof_uv_shutdown)
    pipe = Base.link_pipe!(Pipe(); reader_supports_async=true, writer_supports_async=true)
    GC.@preserve request begin
        Base.iolock_begin()
        @test ccall(:uv_shutdown, Cint, (Ptr{UInt8}, Ptr{Cvoid}, Ptr{Cvoid}),
                    request, pipe.in.handle, C_NULL) == 0
        Base.iolock_end()
        @test ccall(:uv_req_get_loop, Ptr{Cvoid}, (Ptr{UInt8},), request) == Base.eventloop()
        sleep(0.01)
    end
end

@testset "a buffer's length has 64 bits" begin
    buffer = ccall(:uv_buf_init, Tuple{Ptr{Cvoid},Csize_t}, (Ptr{Cvoid}, Csize_t), C_NULL, 1 << 40)
    @test buffer[2] == 1 << 40
end

@testset "a handle that is only marked as closed counts as closing" begin
    handle = zeros(UInt8, Base._sizeof_uv_process)
    handle[57] = 2 # flags
    @test ccall(:uv_is_closing, Cint, (Ptr{UInt8},), handle) != 0
end

@testset "an interface has its broadcast address" begin
    list, count = Ref{Ptr{UInt8}}(), Ref{Cint}()
    @test ccall(:uv_interface_addresses, Cint, (Ref{Ptr{UInt8}}, Ref{Cint}), list, count) == 0
    size = Int(ccall(:jl_uv_sizeof_interface_address, Cint, ()))
    items = reshape(unsafe_wrap(Array, list[], size * count[]), size, :)
    found = any(item -> item[81:84] == [192, 0, 2, 255], eachcol(items))
    @test found == (ip"192.0.2.1" in getipaddrs())
    ccall(:uv_free_interface_addresses, Cvoid, (Ptr{UInt8}, Cint), list[], count[])
end
