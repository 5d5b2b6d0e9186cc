// A task says what a kernel is given, how it is launched and what is right. There are three kinds: `zbuffer`,
// a task from JSON, and a free launch, which is only checked for races.
#pragma once

#include <memory>

#include "cuda/emulator/compiler/compiler.hpp"
#include "render/tasks/definition.hpp"

namespace pixelrace {

struct Checked;
struct KernelRequest;
struct Stepping;
struct Submission;
struct TaskProblem;

/// The task's own code does not compile, or fails. That is no verdict on a kernel.
struct BrokenTask : Error {
  using Error::Error;
};

class Task {
 public:
  /// What a kernel of the task draws: nothing, a cloud as its depth test, or the picture of its definition.
  enum class Output : uint8_t { kNothing, kCloud, kPicture };
  /// A right kernel is run on one input to count its cost, and on a larger one to time it on a GPU.
  enum class Workload : uint8_t { kCounted, kTimed };

  Task(Output output, TaskDefinition definition) : output_(output), definition_(std::move(definition)) {}
  virtual ~Task() = default;

  const TaskDefinition& definition() const { return definition_; }
  const std::string& name() const { return definition_.name; }
  bool is_depth_test() const { return output_ == Output::kCloud; }
  bool has_picture() const { return output_ == Output::kPicture; }
  /// The user gives the grid, the block and the arguments.
  bool takes_a_launch() const { return output_ == Output::kNothing; }

  /// What a kernel may use without declaring it.
  virtual std::string declarations() const = 0;
  /// These two give sentences for the window.
  virtual std::string launches_in_words() const = 0;
  virtual const char* passing_schedule_in_words() const = 0;

  /// Throws UsageError if the request or the stepper's input does not suit the task.
  virtual void validate(const KernelRequest& request, const Stepping& input) const = 0;
  /// Throws emu::KernelError, or emu::NoCompiler.
  virtual emu::Compiled compile(const KernelRequest& request, emu::Build build,
                                const Progress& progress) const;
  /// Tries the task's inputs from the smallest up, and stops at the first that some schedule breaks, which it
  /// gives as the witness. This and the next two throw emu::KernelError if the kernel cannot be launched, and
  /// BrokenTask.
  virtual Checked check(const Submission& kernel) const = 0;
  virtual TaskProblem problem(const Submission& kernel, const Stepping& input) const = 0;
  /// Gives nothing if the task counts no cost.
  virtual std::optional<TaskProblem> workload(Workload purpose, const emu::ModulePtr& module,
                                              Progress& progress) const = 0;

 private:
  Output output_;
  TaskDefinition definition_;
};

/// It is never null. A task never changes, so scenes share it, and two are equal if their definitions are.
class TaskPtr {
 public:
  explicit TaskPtr(std::shared_ptr<const Task> task) : task_(std::move(task)) {}
  // A move would leave a null behind, so there are only copies.
  TaskPtr(const TaskPtr&) = default;
  TaskPtr& operator=(const TaskPtr&) = default;

  const Task& operator*() const { return *task_; }
  const Task* operator->() const { return task_.get(); }
  bool operator==(const TaskPtr& other) const {
    return task_ == other.task_ || task_->definition() == other->definition();
  }

 private:
  std::shared_ptr<const Task> task_;
};

const TaskPtr& zbuffer_task();
const TaskPtr& free_launch_task();
/// The definition must have passed validate().
TaskPtr json_task(TaskDefinition definition);

}  // namespace pixelrace
