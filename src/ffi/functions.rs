//! Every OpenCL function that the crate calls, listed once.
//!
//! The signatures are spelt out because `opencl-sys` declares its pointers `extern "C"`, which is
//! the wrong convention on 32-bit Windows.

/// Passes the list to the macro `$with`, in three groups: functions that return a status,
/// functions that return a pointer and take a last `errcode_ret` parameter (left out here), and
/// the rest.
macro_rules! opencl_functions {
    ($with:ident) => {
        $with! {
            status {
                clGetPlatformIDs(capacity: u32, platforms: *mut Ptr, count: *mut u32);
                clGetPlatformInfo(platform: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetDeviceIDs(platform: Ptr, kinds: u64, capacity: u32, devices: *mut Ptr, count: *mut u32);
                clGetDeviceInfo(device: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clCreateSubDevices(device: Ptr, properties: *const isize, capacity: u32, devices: *mut Ptr, count: *mut u32);
                clRetainDevice(device: Ptr);
                clReleaseDevice(device: Ptr);
                clGetDeviceAndHostTimer(device: Ptr, device_time: *mut u64, host_time: *mut u64);
                clGetHostTimer(device: Ptr, host_time: *mut u64);

                clRetainContext(context: Ptr);
                clReleaseContext(context: Ptr);
                clGetContextInfo(context: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);

                clRetainCommandQueue(queue: Ptr);
                clReleaseCommandQueue(queue: Ptr);
                clGetCommandQueueInfo(queue: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clFlush(queue: Ptr);
                clFinish(queue: Ptr);

                clRetainMemObject(memory: Ptr);
                clReleaseMemObject(memory: Ptr);
                clGetMemObjectInfo(memory: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetImageInfo(image: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetPipeInfo(pipe: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetSupportedImageFormats(context: Ptr, flags: u64, kind: u32, capacity: u32, formats: *mut sys::cl_image_format, count: *mut u32);
                clRetainSampler(sampler: Ptr);
                clReleaseSampler(sampler: Ptr);
                clGetSamplerInfo(sampler: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);

                clRetainProgram(program: Ptr);
                clReleaseProgram(program: Ptr);
                clBuildProgram(program: Ptr, device_count: u32, devices: *const Ptr, options: Text, notify: Callback, data: Ptr);
                clCompileProgram(program: Ptr, device_count: u32, devices: *const Ptr, options: Text, header_count: u32, headers: *const Ptr, header_names: *const Text, notify: Callback, data: Ptr);
                clSetProgramSpecializationConstant(program: Ptr, id: u32, size: usize, value: ConstPtr);
                clGetProgramInfo(program: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetProgramBuildInfo(program: Ptr, device: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);

                clCreateKernelsInProgram(program: Ptr, capacity: u32, kernels: *mut Ptr, count: *mut u32);
                clRetainKernel(kernel: Ptr);
                clReleaseKernel(kernel: Ptr);
                clSetKernelArg(kernel: Ptr, index: u32, size: usize, value: ConstPtr);
                clSetKernelArgSVMPointer(kernel: Ptr, index: u32, pointer: ConstPtr);
                clSetKernelExecInfo(kernel: Ptr, name: u32, size: usize, value: ConstPtr);
                clGetKernelInfo(kernel: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetKernelArgInfo(kernel: Ptr, index: u32, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetKernelWorkGroupInfo(kernel: Ptr, device: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetKernelSubGroupInfo(kernel: Ptr, device: Ptr, name: u32, input_size: usize, input: ConstPtr, size: usize, value: Ptr, needed: *mut usize);

                clRetainEvent(event: Ptr);
                clReleaseEvent(event: Ptr);
                clWaitForEvents(count: u32, events: *const Ptr);
                clSetUserEventStatus(event: Ptr, status: i32);
                clGetEventInfo(event: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clGetEventProfilingInfo(event: Ptr, name: u32, size: usize, value: Ptr, needed: *mut usize);

                clEnqueueReadBuffer(queue: Ptr, buffer: Ptr, blocking: u32, offset: usize, size: usize, host: Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueWriteBuffer(queue: Ptr, buffer: Ptr, blocking: u32, offset: usize, size: usize, host: ConstPtr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueFillBuffer(queue: Ptr, buffer: Ptr, pattern: ConstPtr, pattern_size: usize, offset: usize, size: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueCopyBuffer(queue: Ptr, from: Ptr, to: Ptr, from_offset: usize, to_offset: usize, size: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueReadBufferRect(queue: Ptr, buffer: Ptr, blocking: u32, origin: Sizes, host_origin: Sizes, region: Sizes, row_pitch: usize, slice_pitch: usize, host_row_pitch: usize, host_slice_pitch: usize, host: Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueWriteBufferRect(queue: Ptr, buffer: Ptr, blocking: u32, origin: Sizes, host_origin: Sizes, region: Sizes, row_pitch: usize, slice_pitch: usize, host_row_pitch: usize, host_slice_pitch: usize, host: ConstPtr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueCopyBufferRect(queue: Ptr, from: Ptr, to: Ptr, from_origin: Sizes, to_origin: Sizes, region: Sizes, from_row_pitch: usize, from_slice_pitch: usize, to_row_pitch: usize, to_slice_pitch: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueReadImage(queue: Ptr, image: Ptr, blocking: u32, origin: Sizes, region: Sizes, row_pitch: usize, slice_pitch: usize, host: Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueWriteImage(queue: Ptr, image: Ptr, blocking: u32, origin: Sizes, region: Sizes, row_pitch: usize, slice_pitch: usize, host: ConstPtr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueFillImage(queue: Ptr, image: Ptr, color: ConstPtr, origin: Sizes, region: Sizes, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueCopyImage(queue: Ptr, from: Ptr, to: Ptr, from_origin: Sizes, to_origin: Sizes, region: Sizes, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueCopyImageToBuffer(queue: Ptr, image: Ptr, buffer: Ptr, origin: Sizes, region: Sizes, offset: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueCopyBufferToImage(queue: Ptr, buffer: Ptr, image: Ptr, offset: usize, origin: Sizes, region: Sizes, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueUnmapMemObject(queue: Ptr, memory: Ptr, host: Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueMigrateMemObjects(queue: Ptr, count: u32, memories: *const Ptr, flags: u64, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueNDRangeKernel(queue: Ptr, kernel: Ptr, dimensions: u32, offset: Sizes, global: Sizes, local: Sizes, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueNativeKernel(queue: Ptr, function: Callback, arguments: Ptr, size: usize, memory_count: u32, memories: *const Ptr, places: *const ConstPtr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueMarkerWithWaitList(queue: Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueBarrierWithWaitList(queue: Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueSVMMemcpy(queue: Ptr, blocking: u32, to: Ptr, from: ConstPtr, size: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueSVMMemFill(queue: Ptr, pointer: Ptr, pattern: ConstPtr, pattern_size: usize, size: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueSVMMap(queue: Ptr, blocking: u32, flags: u64, pointer: Ptr, size: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueSVMUnmap(queue: Ptr, pointer: Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueSVMMigrateMem(queue: Ptr, count: u32, pointers: *const ConstPtr, sizes: Sizes, flags: u64, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);

                clGetGLContextInfoKHR(properties: *const isize, name: u32, size: usize, value: Ptr, needed: *mut usize);
                clReleaseSemaphoreKHR(semaphore: Ptr);
                clEnqueueAcquireGLObjects(queue: Ptr, count: u32, memories: *const Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueReleaseGLObjects(queue: Ptr, count: u32, memories: *const Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueAcquireExternalMemObjectsKHR(queue: Ptr, count: u32, memories: *const Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueReleaseExternalMemObjectsKHR(queue: Ptr, count: u32, memories: *const Ptr, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueWaitSemaphoresKHR(queue: Ptr, count: u32, semaphores: *const Ptr, payloads: *const u64, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueSignalSemaphoresKHR(queue: Ptr, count: u32, semaphores: *const Ptr, payloads: *const u64, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
            }
            pointer {
                clCreateContext(properties: *const isize, device_count: u32, devices: *const Ptr, notify: Callback, data: Ptr);
                clCreateCommandQueue(context: Ptr, device: Ptr, properties: u64);
                clCreateBuffer(context: Ptr, flags: u64, size: usize, host: Ptr);
                clCreateSubBuffer(buffer: Ptr, flags: u64, kind: u32, region: ConstPtr);
                clCreateImage(context: Ptr, flags: u64, format: *const sys::cl_image_format, description: *const sys::_cl_image_desc, host: Ptr);
                clCreatePipe(context: Ptr, flags: u64, packet_size: u32, packets: u32, properties: *const isize);
                clCreateSampler(context: Ptr, normalized: u32, addressing: u32, filter: u32);
                clCreateProgramWithSource(context: Ptr, count: u32, strings: *const Text, lengths: Sizes);
                clCreateProgramWithBinary(context: Ptr, device_count: u32, devices: *const Ptr, lengths: Sizes, binaries: *const *const u8, statuses: *mut i32);
                clCreateProgramWithBuiltInKernels(context: Ptr, device_count: u32, devices: *const Ptr, names: Text);
                clCreateProgramWithIL(context: Ptr, il: ConstPtr, length: usize);
                clCreateKernel(program: Ptr, name: Text);
                clCreateUserEvent(context: Ptr);
                clEnqueueMapBuffer(queue: Ptr, buffer: Ptr, blocking: u32, flags: u64, offset: usize, size: usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);
                clEnqueueMapImage(queue: Ptr, image: Ptr, blocking: u32, flags: u64, origin: Sizes, region: Sizes, row_pitch: *mut usize, slice_pitch: *mut usize, wait_count: u32, wait_list: *const Ptr, event: *mut Ptr);

                clCreateBufferWithProperties(context: Ptr, properties: *const u64, flags: u64, size: usize, host: Ptr);
                clCreateImageWithProperties(context: Ptr, properties: *const u64, flags: u64, format: *const sys::cl_image_format, description: *const sys::_cl_image_desc, host: Ptr);
                clCreateSemaphoreWithPropertiesKHR(context: Ptr, properties: *const u64);
                clCreateFromGLBuffer(context: Ptr, flags: u64, buffer: u32);
                clCreateFromGLTexture(context: Ptr, flags: u64, target: u32, level: i32, texture: u32);
                clCreateFromGLRenderbuffer(context: Ptr, flags: u64, renderbuffer: u32);
            }
            other {
                // A failed link can still return a program, which holds the log.
                clLinkProgram(context: Ptr, device_count: u32, devices: *const Ptr, options: Text, count: u32, programs: *const Ptr, notify: Callback, data: Ptr, status: *mut i32) -> Ptr;
                clSVMAlloc(context: Ptr, flags: u64, size: usize, alignment: u32) -> Ptr;
                clSVMFree(context: Ptr, pointer: Ptr) -> ();
                clGetExtensionFunctionAddressForPlatform(platform: Ptr, name: Text) -> Ptr;
            }
        }
    };
}

pub(super) type Ptr = *mut std::ffi::c_void;
pub(super) type ConstPtr = *const std::ffi::c_void;
pub(super) type Text = *const std::ffi::c_char;
pub(super) type Sizes = *const usize;
/// Null, or an `extern "system" fn` of the shape that the specification gives.
pub(super) type Callback = *const ();
