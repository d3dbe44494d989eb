/* Streams, virtual calls, and the containers that need more than their headers. */
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <unordered_map>

namespace
{

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};

struct Square : Shape {
    double side = 1.5;
    double area() const override
    {
        return side * side;
    }
};

/* Puts the same seeded keys into a tree, a hash table and an array, and counts their quarrels. */
int churn()
{
    std::set<int> tree;
    std::unordered_map<int, int> table;
    bool present[500] = {};
    for (unsigned step = 0, seed = 1; step < 5000; step++) {
        seed = seed * 1664525 + 1013904223;
        const int key = int(step < 400 ? step : (seed >> 16) % 500);
        if ((present[key] = step < 400 || seed >> 9 & 1))
            tree.insert(key), table[key] = key;
        else
            tree.erase(key), table.erase(key);
    }
    std::list<int> expected;
    for (int key = 0; key < 500; key++)
        if (present[key])
            expected.push_front(key);
    int quarrels = !std::equal(tree.rbegin(), tree.rend(), expected.begin(), expected.end());
    std::list<int> sorted = expected;
    sorted.sort();
    expected.reverse();
    const std::set<int> copy = tree;
    quarrels += !std::equal(copy.begin(), copy.end(), sorted.begin(), sorted.end());
    for (int key : expected)
        quarrels += table.at(key) != key;
    return quarrels + (sorted != expected) + (table.size() != tree.size());
}

} // namespace

int main()
{
    std::map<std::string, std::shared_ptr<Shape>> shapes;
    std::unordered_map<int, std::list<std::string>> by_length;
    std::istringstream words("two one three");
    for (std::string word; words >> word; by_length[int(word.size())].push_back(word))
        shapes[word] = std::make_shared<Square>();
    for (const auto &[name, shape] : shapes)
        std::cout << name << '=' << std::fixed << std::setprecision(3) << shape->area() << ' ';
    std::cout << by_length[3].back() << ' ' << churn() << std::endl;

    std::stringstream text;
    text << std::setw(5) << std::setfill('0') << 42 << ' ' << 2.5e-3 << "\nrest of it";
    int whole;
    float real;
    std::string rest;
    text >> whole >> real >> std::ws;
    std::getline(text, rest);
    std::cerr << std::hex << whole << ' ' << real << ' ' << std::boolalpha << text.eof() << ' '
              << rest << '\n';
}
