// Places each vertex once, for all the views.

@group(0) @binding(3) var<storage, read_write> placed: array<Placed>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let group = id.y * groups.x + id.x;
    let job = jobs[job_of(group)];
    let number = (group - job.first_group) * LANES + lane;
    if number >= job.count {
        return;
    }
    let position = bitcast<vec3f>(pooled(job.first_word + 6u * number));
    let normal = bitcast<vec3f>(pooled(job.first_word + 6u * number + 3u));
    let pose = surfaces[job.surface].pose;
    let corner = place_vertex(job.surface, pose, position, normal, number, 0u);
    let earlier = place_vertex(job.surface, poses[pose].x, position, normal, number, 0u).position;

    let has_normal = dot(corner.normal, corner.normal) > 0.0;
    let packed = pack_sample(select(vec3f(1.0), corner.normal, has_normal), corner.inputs[5].x, 0u);
    var flags = select(0u, HAS_NORMAL, has_normal);
    if (surfaces[job.surface].holes & ONE_SIDED) != 0u {
        flags |= select(HIDES_ANTICLOCKWISE, HIDES_CLOCKWISE, corner.winding > 0.0);
    }
    placed[job.first_placed + number] = Placed(corner.position, packed.z | flags, earlier, packed.x | (packed.y << 16u));
}
